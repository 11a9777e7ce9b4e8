"""The model in service, which follows a registry alias as it moves."""

import asyncio
import logging
import shutil
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path

from precursa.errors import InputError
from precursa.model.bundle import BUNDLED
from precursa.planning.predictor import Predictor, model_folder

POLL_S = 2.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Loaded:
    predictor: Predictor
    version: str | None  # in the registry, if it came from there
    folder: Path = BUNDLED  # from which a worker process loads the same model


class ServedModel:
    """A request reads `current` once and keeps it, so a swap never changes the model under it."""

    def __init__(self, source: str | None, *, is_fixed: bool = False) -> None:
        """`is_fixed` promises that nothing will write to the folder that `source` names."""
        self.source = source
        self._is_fixed = is_fixed
        self.last_error: str | None = None
        self.current = self._load(self._wanted_version())

    async def follow(self) -> None:
        """Run until cancelled. Only an alias can move."""
        while self.source is not None and self.source.startswith("models:/") and "@" in self.source:
            await asyncio.sleep(POLL_S)
            await asyncio.to_thread(self.refresh)

    def refresh(self) -> None:
        """Swap in the version that the alias names now. If that fails, keep serving and record why."""
        version = None
        try:
            version = self._wanted_version()
            if version != self.current.version:
                self.current = self._load(version)
        except Exception as error:  # nothing that a registry or a bundle does may take the old model down
            what = "the registry cannot be read" if version is None else f"version {version} cannot be served"
            cause = str(error) if isinstance(error, InputError) else type(error).__name__
            if self.last_error != f"{what}: {cause}":
                logger.exception(what)
            self.last_error = f"{what}: {cause}"
        else:
            self.last_error = None

    def _wanted_version(self) -> str | None:
        if self.source is None or not self.source.startswith("models:/"):
            return None

        from precursa.pipelines.registry import resolve_version  # MLflow takes seconds to import

        return resolve_version(self.source)

    def _load(self, version: str | None) -> Loaded:
        source = self.source
        if source is not None and version is not None:
            # By number, as the alias may move again in the meantime.
            source = f"models:/{source.removeprefix('models:/').replace('@', '/').partition('/')[0]}/{version}"
        predictor = Predictor.load(source)
        # Proves that it can answer, and spares the first client whatever loads lazily.
        predictor.predict_many(["BaTiO3"], details=True)
        folder = model_folder(source)
        if version is None and folder != BUNDLED and not self._is_fixed:
            # A user may train into that folder again, and a worker must not answer from another model.
            copy = tempfile.mkdtemp(prefix="precursa-model-")
            weakref.finalize(predictor, shutil.rmtree, copy, ignore_errors=True)
            folder = shutil.copytree(folder, Path(copy, "bundle"))
        return Loaded(predictor, version, folder)
