"""Gathers the licences of other projects' code in the Python package."""

import importlib.metadata
import json
import shutil
from pathlib import Path
from typing import Any

INDEX = "THIRD-PARTY.txt"
LINKED_STATICALLY = {"lld"}

Record = dict[str, Any]


def find_texts(environment: Path, record: Record) -> list[Path]:
    """Conda keeps most licences only in its cache of packages, which may have been emptied."""
    installed = [environment / x for x in record["files"] if x.startswith("share/licenses/")]
    cached = Path(record.get("extracted_package_dir") or environment, "info", "licenses")
    return [file for file in [*installed, *sorted(cached.rglob("*"))] if file.is_file()]


def write_nanobind_licences(folder: Path) -> list[str]:
    nanobind = importlib.metadata.distribution("nanobind")
    header = nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h")
    texts = {
        "nanobind": nanobind.read_text("licenses/LICENSE"),
        "robin-map": Path(str(header)).read_text(encoding="utf-8").partition("#ifndef")[0],
    }
    for name, text in texts.items():
        if text:
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / "LICENSE").write_text(text, encoding="utf-8")
    return [f"nanobind {nanobind.version}: BSD-3-Clause", "robin-map in nanobind: MIT"]


def write_licences(environment: Path, libraries: list[Path], folder: Path) -> None:
    """Writes a folder of texts for each package that has one of the libraries, and an index."""
    files = {str(library.relative_to(environment)) for library in libraries}
    records: list[Record] = [
        json.loads(file.read_text(encoding="utf-8"))
        for file in sorted(environment.glob("conda-meta/*.json"))
    ]
    # GCC's packages have their exception to the GPL, but not the GPL itself.
    gpl = [
        text
        for record in records
        if record.get("license") == "GPL-3.0-only"
        for text in find_texts(environment, record)
        if text.name == "COPYING3"
    ]
    lines = write_nanobind_licences(folder)
    for record in records:
        if record["name"] not in LINKED_STATICALLY and files.isdisjoint(record["files"]):
            continue
        name, version, build, licence = (record[x] for x in ["name", "version", "build", "license"])
        lines.append(f"{name} {version}, conda-forge's build {build}: {licence}")
        texts = find_texts(environment, record) + (gpl[:1] if licence.startswith("GPL-3") else [])
        for text in texts:
            (folder / name).mkdir(exist_ok=True)
            shutil.copyfile(text, folder / name / text.name)
    (folder / INDEX).write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
