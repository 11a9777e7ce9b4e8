"""Crystal structures: CIFs, the Materials Project and encoders."""
