"""Decides a firing. It follows a wish as it is given, and leaves it to `check` to object. Start at `firing.py`."""
