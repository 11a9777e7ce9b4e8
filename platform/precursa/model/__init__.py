"""The Transformer, its training and search, the conditions model, and the bundle that holds them."""
