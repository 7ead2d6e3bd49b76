"""A pretrained network's weights: from Hugging Face, or from a folder that has a copy."""

import hashlib
import io
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playground import paths
from playground.data.downloads import RemoteFile
from playground.errors import PlaygroundError
from playground.experiment.backbones import PRETRAINED
from playground.experiment.settings import printable

_arrived: dict[str, int] = {}  # bytes so far, by file


@dataclass(frozen=True)
class HubFile(RemoteFile):
    repository: str
    revision: str

    @property
    def path(self) -> Path:
        return paths.folder("downloads") / f"{self.repository.partition('/')[2]}.safetensors"

    @property
    def bytes_here(self) -> int:
        return self.size if self.path.exists() else _arrived.get(self.url, 0)

    def fetch(self, report: Callable[[], object]) -> None:
        from huggingface_hub import hf_hub_download  # slow to import
        from tqdm import tqdm

        url = self.url

        class Reporting(tqdm):  # type: ignore[misc]
            def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
                super().__init__(total=total, initial=initial, file=io.StringIO())

            def display(self, *_: Any, **__: Any) -> None:
                _arrived[url] = int(self.n)
                report()

        where: dict[str, Any] = {
            "revision": self.revision,
            "local_dir": self.partial,
            "token": False,
        }
        try:
            file = Path(
                hf_hub_download(self.repository, "model.safetensors", tqdm_class=Reporting, **where)
            )
        except Exception as error:  # its libraries have many kinds, with no common base
            raise PlaygroundError(
                "Could not download {name} from Hugging Face ({reason}). Connect to the internet "
                "and try again, or give a folder that has its model.safetensors.",
                name=self.repository,
                reason=printable(type(error).__name__),
            ) from None
        is_sound = self.is_same_as(file)
        if is_sound:
            paths.move(file, self.path)
        shutil.rmtree(self.partial, ignore_errors=True)
        _arrived.pop(url, None)
        if not is_sound:
            raise PlaygroundError("{url} arrived damaged. Try again.", url=url)

    def is_same_as(self, file: Path) -> bool:
        if not file.is_file() or file.stat().st_size != self.size:
            return False
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest() == self.checksum


FILES = {
    name: HubFile(
        f"https://huggingface.co/{each.repository}",
        each.size,
        each.sha256,
        each.repository,
        each.revision,
    )
    for name, each in PRETRAINED.items()
}


def missing(networks: Sequence[str]) -> list[HubFile]:
    return [FILES[name] for name in networks if not FILES[name].path.exists()]


def copy_from(folder: str | Path, files: Sequence[HubFile]) -> None:
    """They are known by their content, so their names and places in the folder do not matter."""
    if not str(folder).strip() or not (place := Path(folder).expanduser()).is_dir():
        raise PlaygroundError("There is no folder {folder}. Check the path.", folder=str(folder))
    for file in files:
        found = next(filter(file.is_same_as, place.rglob("*.safetensors")), None)
        if found is None:
            url = f"{file.url}/tree/{file.revision}"
            raise PlaygroundError(
                "{folder} has no copy of the model.safetensors of {url}. Put one there.",
                folder=str(folder),
                url=url,
            )
        try:
            with paths.replacing(file.path) as draft:
                shutil.copyfile(found, draft)
        except OSError as error:
            raise PlaygroundError(
                "Could not store the download ({reason}). Free some disk space, and try again.",
                reason=error.strerror,
            ) from None
