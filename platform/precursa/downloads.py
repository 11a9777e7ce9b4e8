"""The public data files: where each comes from, and how to get a verified copy."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from precursa.errors import InputError
from precursa.home import home

_TIMEOUT_S = 20


@dataclass(frozen=True, slots=True)
class DataFile:
    name: str  # path below PRECURSA_DATA or the download folder
    url: str
    checksum: str  # "algorithm:hex digest"

    def find(self) -> Path | None:
        """A copy that is already on this machine, not yet verified."""
        return find_data(self.name)

    def fetch(self) -> Path:
        """A verified copy: from `PRECURSA_DATA`, from an earlier download, or downloaded now."""
        path = self.find()
        if path is None:
            return self._download()
        if checksum(path, self.checksum.partition(":")[0]) != self.checksum:
            raise InputError(f"{path} is damaged or another release (its checksum is not {self.checksum}): remove it")
        return path

    def _download(self) -> Path:
        import pooch

        path = download_folder() / self.name
        advice = f"get {self.url} and save it as {path}, or as {self.name} in the folder that PRECURSA_DATA names"
        if offline():
            raise InputError(f"{path.name} is not on this machine and PRECURSA_OFFLINE is set: {advice}")
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_S, chunk_size=1 << 16)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            pooch.retrieve(self.url, self.checksum, fname=path.name, path=path.parent, downloader=downloader)
        except OSError as error:
            raise InputError(f"could not download {path.name} ({type(error).__name__}): {advice}") from error
        except ValueError as error:
            raise InputError(f"the download of {path.name} failed its checksum and was deleted: {advice}") from error
        return path


def offline() -> bool:
    return os.environ.get("PRECURSA_OFFLINE", "") not in ("", "0")


def download_folder() -> Path:
    return home() / "data"


def find_data(name: str) -> Path | None:
    """The file of this name in `PRECURSA_DATA`, or else in the download folder."""
    folders = (os.environ.get("PRECURSA_DATA"), download_folder())
    return next((path for folder in folders if folder and (path := Path(folder).expanduser() / name).is_file()), None)


def checksum(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


def on_github(name: str, folder: str, sha256: str) -> DataFile:
    """A file in `folder`, which is `owner/repository/commit[/path]`."""
    return DataFile(name, f"https://raw.githubusercontent.com/{folder}/{Path(name).name}", f"sha256:{sha256}")
