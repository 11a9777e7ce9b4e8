"""Precursor planning for solid-state synthesis."""
