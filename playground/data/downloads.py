"""Fetching the data sets that are too large to ship."""

import hashlib
import http.client
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

from playground import paths
from playground.errors import PlaygroundError


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    md5: str  # as its authors publish it

    @property
    def path(self) -> Path:
        return paths.folder("downloads") / self.url.rpartition("/")[2]


def download(files: Sequence[RemoteFile], report: Callable[[float], object]) -> None:
    """Fetch the files, and report progress from 0 to 1. Only a whole, correct file is kept."""
    total, done = sum(file.size for file in files), 0
    for file in files:
        content = bytearray()
        try:
            with urlopen(file.url, timeout=15) as response:
                while len(content) <= file.size and (chunk := response.read(2**19)):
                    content += chunk
                    report(min((done + len(content)) / total, 1))
        except (OSError, http.client.HTTPException) as error:
            raise PlaygroundError(
                "Could not download {url} ({reason}). Connect to the internet and try again, or "
                "put a copy in {folder}.",
                url=file.url,
                reason=str(getattr(error, "reason", error)),
                folder=str(file.path.parent),
            ) from None
        if hashlib.md5(content, usedforsecurity=False).hexdigest() != file.md5:
            raise PlaygroundError(
                "{url} arrived damaged. If this network has a sign-in page, sign in first. Then "
                "try again.",
                url=file.url,
            )
        with paths.replacing(file.path) as draft:
            draft.write_bytes(content)
        done += file.size
