"""Which version may be champion: none that is clearly worse than the one it would replace, unless the user insists."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from precursa.errors import InputError
from precursa.evaluation.accounts import MODEL
from precursa.evaluation.comparison import Comparison
from precursa.model.bundle import BUNDLED, Bundle
from precursa.pipelines import Say, registry
from precursa.pipelines.registry import CHALLENGER, CHAMPION
from precursa.pipelines.reproduction import Score


def champion(say: Say) -> tuple[str, Bundle]:
    """Its name for a table, and its bundle. A damaged champion must not stand in the way of its replacement."""
    number = registry.aliases().get(CHAMPION, registry.BUNDLED)
    try:
        if number != registry.BUNDLED:
            return f"{CHAMPION} (version {number})", Bundle.load(registry.bundle_folder(registry.version_uri(number)))
    except InputError as error:
        say(f"The bundled model stands in for the champion, which cannot be loaded: {error}")
    return f"{CHAMPION} (bundled)", Bundle.load(BUNDLED)


def register_trained(
    bundle: Bundle, say: Say, *, score: Score, rivals: Mapping[str, Bundle] | None = None, out: Path | None = None
) -> None:
    """Compare a new model with `rivals`, of which the champion is the last; save it in `out`; and register it."""
    rivals = rivals or dict([champion(say)])
    comparison = Comparison.of({MODEL: bundle, **rivals})
    say("\n".join(comparison.lines()))
    objection = comparison.objection(MODEL, [*rivals][-1])
    # From a copy that no other job can write over.
    with TemporaryDirectory() as scratch:
        bundle.save(folder := Path(scratch, "bundle"))
        score.check_saved(folder)
        try:
            if out:
                Bundle.load(folder).save(out)
                say(f"Saved the bundle in {out}")
        except InputError as error:
            kept = registry.version_uri(registry.register(folder, alias=None))
            raise InputError(f"{error}; the model is kept as {kept}, with no alias") from error
        version = registry.register(folder, alias=CHALLENGER if objection else CHAMPION)
    if registry.aliases().get(CHAMPION) == version:
        role = CHAMPION
    elif objection:
        role = f"{CHALLENGER}. It is clearly worse than the {[*rivals][-1]}: {objection}"
    else:
        role = f"{CHALLENGER}; `precursa promote` makes it {CHAMPION}"
    say(f"Registered {registry.version_uri(version)} as {role}")


def promote(version: str, *, force: bool = False, say: Say) -> None:
    """Show how `version`, a number or an alias, compares with the champion, and make it champion."""
    number = registry.number_of(version)
    name = "bundled model" if number == registry.BUNDLED else f"version {number}"
    candidate = Bundle.load(registry.bundle_folder(registry.version_uri(number)))
    if number != registry.aliases().get(CHAMPION, registry.BUNDLED):
        holder, held = champion(say)
        comparison = Comparison.of({name: candidate, holder: held})
        say("\n".join(comparison.lines()))
        objection = comparison.objection(name, holder)
        if objection and not force and not registry.was_champion(number):
            raise InputError(f"{name} is clearly worse than the {holder}: {objection}. --force promotes it anyway")
    registry.promote(number)
