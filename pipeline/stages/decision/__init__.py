"""Decision projects: the nine steps from a question and a folder of studies to a plan."""
