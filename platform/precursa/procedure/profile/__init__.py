"""Classifies a target and its reagents, from the tables in `knowledge/`. Start at `route.py`."""
