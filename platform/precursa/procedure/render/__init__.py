"""Puts a firing into words. Nothing is decided here, and nothing reads these sentences back. Start at `steps.py`."""
