"""Classes of elements, such as those that attack silica, from the files in `element_classes/`."""

from functools import cache

from precursa.knowledge.files import Entry, KnowledgeError, entries, files_in, texts


@cache
def element_class(name: str) -> frozenset[str]:
    """The symbols of a class: its `elements`, and those of the classes that it `includes`, `without` some."""
    entry = element_classes()[name]
    listed = frozenset(entry.get("elements", "").split())
    left_out = frozenset(entry.get("without", "").split())
    if unknown := (listed | left_out) - _symbols():
        raise KnowledgeError(f"the element class {name} names {min(unknown)}, which is not an element")
    return listed.union(*map(element_class, entry.get("includes", ()))) - left_out


@cache
def element_classes() -> dict[str, Entry]:
    """Every class as it is written, by its name."""
    found: dict[str, Entry] = {}
    for file in files_in("element_classes"):
        for name, entry in entries(file).items():
            if name in found:
                raise KnowledgeError(f"{file}: the element class {name} is also in another file")
            found[name] = entry
    return found


@cache
def _symbols() -> frozenset[str]:
    return frozenset(texts("atomic_weights.csv", "element"))
