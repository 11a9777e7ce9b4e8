"""Target in, routes out."""
