"""Plots, drawn as SVG with no script and no inline style, so that the page can hold them under its policy."""
