"""Times normwerk beside its peers, and prints a Markdown table.

Each side runs in a process of its own, one after the other. Memory is that process' peak resident
set, so a Python peer's includes the interpreter and its libraries, and a GPU's is not counted.
The function of each row says what is timed on either side.
"""
