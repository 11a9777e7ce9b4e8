"""A sweep's finished trials on disk, as JSON and safetensors, so that it can be resumed."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.numpy import load_file

from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.tuning.trial import Outcome, Sweep
from precursa.home import home, staged
from precursa.model.arrays import Arrays, save_arrays


@dataclass(frozen=True)
class Ledger:
    folder: Path

    @classmethod
    def open(cls, sweep: Sweep, split: Split, *, resume: bool) -> "Ledger":
        """A new one or, to resume, the furthest with the very same trials and rows."""
        rows = [[recipe.key for recipe in part] for part in (split.train, split.validation)]
        identity = repr((sweep.trials, sweep.early_stopping, sorted(split.checksums.values()), rows))
        runs = home() / "sweeps" / hashlib.sha256(identity.encode()).hexdigest()[:16]
        if not resume:
            (folder := runs / str(time.time_ns())).mkdir(parents=True)
            return cls(folder)
        if not (earlier := list(runs.glob("[0-9]*"))):
            raise InputError(f"nothing to resume: {home()} has no run of this search space on these recipes")
        return cls(max(earlier, key=lambda folder: (len(cls(folder).outcomes()), folder.name)))

    def outcomes(self) -> dict[int, Outcome]:
        return {int(path.stem): Outcome(**json.loads(path.read_bytes())) for path in self.folder.glob("*.json")}

    def record(self, trial: int, outcome: Outcome) -> None:
        with staged(self.folder / f"{trial}.json") as path:
            path.write_text(json.dumps(asdict(outcome)))

    def weights(self, trial: int) -> Arrays:
        return load_file(self.folder / f"{trial}.safetensors")

    def keep_weights(self, trial: int, weights: Arrays) -> None:
        with staged(self.folder / f"{trial}.safetensors") as path:
            save_arrays(weights, path)

    def drop_weights(self, trial: int) -> None:
        (self.folder / f"{trial}.safetensors").unlink(missing_ok=True)
