"""What is known of the reagents that are sold, from `catalogue.csv`.

A row has an anhydrous formula, the moles of water in the hydrate that is usually sold, and any of the `CLASSES`.
The ordinary reagents are tried in the order of their rows.
"""

from functools import cache

from precursa.knowledge.files import KnowledgeError, texts

CLASSES = {
    "ordinary": "Any supplier sells it.",
    "real": "It exists, although charge balance or a single paper would not show it.",
    "not_real": "It passes the rules, but is a misprint (BaCo3) or a wrong guess at a salt that a paper only names.",
    "usual_spelling": "It is written this way, which no rule gives.",
    "meant_by_name": "Its name with no oxidation state means this compound, although others are sold.",
    "never_sold_dry": "It decomposes as it dries, or takes the water back at once, so its name means the hydrate.",
    "variable_water": "It is sold with an amount of water, or of hydroxide, that differs from batch to batch.",
    "sold_in_water": "It is sold as a solution.",
    "hygroscopic": "Its mass is wrong after a time in air.",
}


def reagent_class(name: str) -> tuple[str, ...]:
    """The formulas of one of the `CLASSES`, in the order of the table."""
    return tuple(_formulas_by_class()[name])


@cache
def _formulas_by_class() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {name: [] for name in CLASSES}
    for formula, cell in texts("catalogue.csv", "classes").items():
        for name in cell.split():
            if name not in found:
                raise KnowledgeError(f"catalogue.csv, row {formula}: {name!r} is not one of {', '.join(CLASSES)}")
            found[name].append(formula)
    return found
