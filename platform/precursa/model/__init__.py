"""The networks, their search, the conditions model, and the bundle that holds them."""
