"""A trained model as a folder: a JSON manifest, safetensors arrays and, optionally, its recipes as Parquet."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from safetensors.numpy import load_file

from precursa.chemistry.reagents.identity import Reagent, stored_reagent
from precursa.corpus.recipe import Recipe
from precursa.downloads import checksum
from precursa.errors import InputError, failing_as
from precursa.features.familiarity import Familiarity
from precursa.features.families import Families
from precursa.features.retrieval import RecipeLibrary
from precursa.home import staged
from precursa.model.arrays import Arrays, save_arrays
from precursa.model.calibration import Calibration
from precursa.model.conditions import ConditionsModel
from precursa.model.config import Config
from precursa.model.elements import ElementNetwork
from precursa.model.inputs import Inputs, Scales
from precursa.model.network import Network
from precursa.model.paper import PaperInputs, PaperNetwork

# The classes behind each value of `Config.design`.
INPUTS: dict[str, type[Inputs]] = {"elements": Inputs, "paper": PaperInputs}
NETWORKS: dict[str, type[Network]] = {"elements": ElementNetwork, "paper": PaperNetwork}

FORMAT_VERSION = 2
_READABLE = (1, 2)
BUNDLED = Path(__file__).parent / "bundled"
MANIFEST = "manifest.json"
_WEIGHTS, _LIBRARY, _RECIPES = "weights.safetensors", "library.safetensors", "recipes.parquet"
_BASE = "base"
_BASE_MANIFEST = f"{_BASE}/{MANIFEST}"


@dataclass
class Bundle:
    config: Config
    vocabulary: dict[Reagent, int]  # papers that use each reagent, in token order
    weights: Arrays
    scales: Scales
    calibration: Calibration
    familiarity: Familiarity
    conditions: ConditionsModel | None
    library: RecipeLibrary | None  # None ranks without neighbours
    recipes: Sequence[Recipe] = ()  # the training rows, until they are saved
    recipes_path: Path | None = None
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256 of each source
    metrics: dict[str, float] = field(default_factory=dict)
    base: "Bundle | None" = None  # of a fine-tuned model: the one it began as, unchanged, whose routes follow its own
    families: Families | None = None  # of a fine-tuned model: where its habits apply

    def without_recipes(self) -> "Bundle":
        """The library goes too: it holds each recipe's reagents, and features from which its target can be told."""
        base = self.base and self.base.without_recipes()
        return replace(self, library=None, recipes=(), recipes_path=None, base=base)

    def all_recipes(self) -> list[Recipe]:
        """Those that it holds, with the runs that did not work and without its base's."""
        from precursa.corpus.store import read_recipes

        return list(self.recipes or (read_recipes(self.recipes_path) if self.recipes_path else ()))

    def save(self, folder: Path) -> None:
        """Write the folder whole or not at all. It replaces a bundle that is there, but nothing else."""
        from precursa.corpus.store import write_recipes

        folder = Path(folder).resolve()
        check_replaceable(folder)
        parts = {"network": self.weights, "scales": asdict(self.scales), "familiarity": asdict(self.familiarity)}
        if self.conditions:
            parts["conditions"] = asdict(self.conditions)
        with failing_as(f"cannot write {folder}"), staged(folder) as draft:
            draft.mkdir()
            save_arrays(
                {f"{part}.{name}": v for part, arrays in parts.items() for name, v in arrays.items()}, draft / _WEIGHTS
            )
            if self.library:
                save_arrays(
                    {name: getattr(self.library, name) for name in RecipeLibrary.__annotations__}, draft / _LIBRARY
                )
            if self.recipes:
                write_recipes(self.recipes, draft / _RECIPES)
            elif self.recipes_path:
                shutil.copyfile(self.recipes_path, draft / _RECIPES)
            files = {path.name: _digest(path) for path in sorted(draft.iterdir())}
            if self.base:
                replace(self.base).save(draft / _BASE)
                files[_BASE_MANIFEST] = _digest(draft / _BASE_MANIFEST)
            manifest = {
                "format_version": FORMAT_VERSION,
                "config": asdict(self.config),
                "calibration": asdict(self.calibration),
                "checksums": self.checksums,
                "metrics": self.metrics,
                "files": files,
                "vocabulary": [[each.name, each.amounts, papers] for each, papers in self.vocabulary.items()],
            }
            if self.families:
                manifest["families"] = self.families.to_json(list(self.vocabulary))
            (draft / MANIFEST).write_text(json.dumps(manifest) + "\n", encoding="utf-8")
            if folder.exists():
                folder.rename(draft.with_name(f"{draft.name}.replaced"))
        if self.recipes or self.recipes_path:
            self.recipes_path = folder / _RECIPES
        if self.base and (self.base.recipes or self.base.recipes_path):
            self.base = replace(self.base, recipes_path=folder / _BASE / _RECIPES)

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        folder = Path(folder).resolve()
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} is not a model bundle: it has no {MANIFEST}")
        try:
            manifest = json.loads(path.read_bytes())
            version = manifest["format_version"]
            if version in _READABLE:
                digests = {name: manifest["files"].get(name) for name in (_WEIGHTS, _LIBRARY, _RECIPES, _BASE_MANIFEST)}
                config, calibration = Config(**manifest["config"]), Calibration(**manifest["calibration"])
                vocabulary = {stored_reagent(name, amounts): papers for name, amounts, papers in manifest["vocabulary"]}
                checksums, metrics = manifest["checksums"], manifest["metrics"]
                families = (
                    Families.from_json(manifest["families"], list(vocabulary)) if "families" in manifest else None
                )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is damaged: {type(error).__name__}: {error}") from None
        if version not in _READABLE:
            raise InputError(f"{folder} has bundle format {version} and this release reads 1 and 2: upgrade")
        for name, digest in digests.items():
            if (digest or name == _WEIGHTS) and not ((folder / name).is_file() and _digest(folder / name) == digest):
                raise InputError(f"{folder / name} is missing, truncated or changed: its checksum does not match")

        parts: dict[str, Arrays] = {}
        for key, array in load_file(folder / _WEIGHTS).items():
            part, name = key.split(".", 1)
            parts.setdefault(part, {})[name] = array
        return cls(
            config=config,
            vocabulary=vocabulary,
            weights=parts["network"],
            scales=Scales(**parts["scales"]),
            calibration=calibration,
            familiarity=Familiarity(**parts["familiarity"]),
            conditions=ConditionsModel(**parts["conditions"]) if "conditions" in parts else None,
            library=RecipeLibrary(**load_file(folder / _LIBRARY)) if digests[_LIBRARY] else None,
            recipes_path=folder / _RECIPES if digests[_RECIPES] else None,
            checksums=checksums,
            metrics=metrics,
            base=cls.load(folder / _BASE) if digests[_BASE_MANIFEST] else None,
            families=families,
        )


def check_replaceable(folder: Path) -> None:
    """Refuse a destination that holds anything but a bundle's own files."""
    if not folder.exists():
        return
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if names and not {MANIFEST, _WEIGHTS} <= names <= {MANIFEST, _WEIGHTS, _LIBRARY, _RECIPES, _BASE}:
        raise InputError(f"{folder} already holds something other than a bundle; choose a new or empty folder")
    if _BASE in names:
        check_replaceable(folder / _BASE)


def _digest(path: Path) -> str:
    return checksum(path).removeprefix("sha256:")
