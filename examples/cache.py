"""Keeps the examples' models in build/models/, so that each is made or downloaded once."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

CACHE = Path(__file__).resolve().parents[1] / "build" / "models"


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """Returns a file in the cache, calling `write` to make it if it is missing."""
    path = CACHE / name
    if not path.exists():
        print(f"Creating {path}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        # A rename within one file system is atomic, so an interrupted run caches nothing.
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            draft = Path(folder, name)
            write(draft)
            draft.replace(path)
    return path


def downloaded(name: str, repository: str, file: str) -> Path:
    """Returns a file in the cache, fetching it from Hugging Face if it is missing."""

    def download(path: Path) -> None:
        from huggingface_hub import hf_hub_download

        shutil.copyfile(hf_hub_download(repository, file), path)

    return cached(name, download)
