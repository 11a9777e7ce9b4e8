"""Anhydrous halides that suppliers sell, but that published oxide recipes seldom use.

Strong fluorinating agents (AgF2, CoF3), pyrophoric halides (TiCl3) and fuming liquids (TiCl4) are left out.
"""

from functools import cache

from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.knowledge.files import rows


@cache
def less_common_halides() -> tuple[Reagent, ...]:
    """The halides that a route may use although the model does not know them."""
    return tuple(reagent(row["formula"]) for row in rows("less_common_halides.csv"))
