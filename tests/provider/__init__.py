"""An OpenAI-compatible test double: `python -m tests.provider --port N`."""
