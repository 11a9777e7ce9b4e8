"""Formulas, reagents, feasibility, balancing and weighing."""
