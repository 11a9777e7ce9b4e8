"""What the model sees of a target: Magpie features, structure vectors and neighbours."""
