"""Pieces of regular expressions that several steps of the parser share."""

from precursa.chemistry.elements import NON_METALS, SYMBOLS

# Any symbol. The longest come first, so that Co is not taken for C. Put it in a group before anything follows it.
ELEMENT = "|".join(sorted(SYMBOLS, key=len, reverse=True))
# A metal's symbol. Of the small letters only a variable (x, y, z) may follow it.
METAL = rf"(?:{'|'.join(symbol for symbol in SYMBOLS if symbol not in NON_METALS)})(?![a-w])"
VARIABLE = "[a-zα-ω]"
# Brackets that hold an amount, such as (1-x) or (1-(x+y)), and no atoms or vacancies.
ARITHMETIC = r"\((?:[^()A-Z□]|\([^()A-Z□]*\))+\)"
# What stands before a component of a mixture: 0.94, x, (1-x), or nothing.
SHARE = rf"(?:{ARITHMETIC}|[\d./]|{VARIABLE}(?![a-z]))*"
# A place where an element, a vacancy or a group of atoms comes next.
ATOMS_FOLLOW = rf"(?=[A-Z□]|(?!{ARITHMETIC})\()"
# The n of nH2O, and not that of Mn, Sn, Zn, In or Rn.
WATER_COUNT_N = r"(?<![MSZIR])n"
