"""The most that the parser accepts."""

MAX_CHARACTERS = 500
MAX_BRACKET_DEPTH = 10
MAX_AMOUNT = 1e6  # moles of one element in one mole of the formula
MAX_SERIES = 200  # members of one series
