"""The rules that `check` runs. Each is a small function with an id; its docstring is its line in the manual."""
