"""The numbers on which rules turn, from the files in `thresholds/`. A name ends in its unit, if it has one."""

from functools import cache

from precursa.knowledge.files import KnowledgeError, files_in, numbers


def threshold(name: str) -> float:
    return thresholds()[name]


@cache
def thresholds() -> dict[str, float]:
    found: dict[str, float] = {}
    for file in files_in("thresholds"):
        values = numbers(file, "value")
        if repeated := values.keys() & found.keys():
            raise KnowledgeError(f"{file}: the threshold {min(repeated)} is also in another file")
        found |= values
    return found
