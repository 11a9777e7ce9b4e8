"""Which reagents are real, and which ordinary ones a chemist can buy."""

from precursa.chemistry.reagent import Reagent


def ordinary_reagents() -> tuple[Reagent, ...]:
    return ()


def is_real(reagent: Reagent, support: int) -> bool:
    return support > 0
