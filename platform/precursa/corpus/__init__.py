"""Recipes: their sources, readers, curation and splits."""
