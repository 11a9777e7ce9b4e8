"""What computed energies say: which phases exist, which compete with a target, and how far downhill a reaction runs."""
