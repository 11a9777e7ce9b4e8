"""What the model sees of a target: Magpie features, oxidation states and neighbours."""
