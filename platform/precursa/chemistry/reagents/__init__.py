"""What a reagent is, what it is called, and the bottles that it comes in."""
