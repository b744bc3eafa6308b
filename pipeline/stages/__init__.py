"""One module per stage: contracts in, contracts out.

`dodo.py` calls each function with its inputs in order, then its settings and `models` by name.
"""
