"""Answer requests elsewhere: by a Batch API, on a cluster, or in a chat window."""
