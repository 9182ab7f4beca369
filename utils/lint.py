"""Runs the formatters, linters and type checker on every source file that git knows."""

import argparse
import itertools
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
LIT_CONFIGS = ("lit.cfg", "lit.local.cfg")


def known_files() -> list[Path]:
    """Returns the tracked files and the untracked ones that are not ignored, relative to ROOT."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.check_output(command, cwd=ROOT, text=True)
    # The index still lists a deleted file until the deletion is staged.
    return sorted({Path(name) for name in listing.split("\0") if (ROOT / name).is_file()})


def run(command: Sequence[str], files: Sequence[Path | str]) -> bool:
    """Runs a tool on the files, and shows its output in one piece if it fails."""
    if not files:
        return True  # Given none, the tools would read standard input or walk the tree.
    result = subprocess.run(
        [*command, *files], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def include_flags(command: str) -> list[str]:
    """Returns what clang-tidy needs of a compile command; a precompiled header only slows it."""
    words = shlex.split(command)
    return [
        word
        for previous, word in itertools.pairwise(words)
        if word.startswith(("-D", "-I", "-isystem", "-std=")) or previous == "-isystem"
    ]


def run_clang_tidy(files: Sequence[Path]) -> bool:
    """Checks each folder's sources as one unit, since MLIR's headers take most of the time."""
    database = BUILD / "compile_commands.json"
    if not database.is_file():
        print(f"error: {database} is missing; run ./dev build first", file=sys.stderr)
        return False
    entries = json.loads(database.read_text(encoding="utf-8"))
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    folders: dict[Path, list[Path]] = {}
    for file in files:
        if file.suffix == ".cpp":
            folders.setdefault(file.parent, []).append(ROOT / file)

    def check(folder: Path) -> bool:
        # The macros of <link.h> clash with LLVM's names for the same constants.
        sources = sorted(folders[folder], key=lambda source: "<link.h>" in source.read_text())
        unit = BUILD / "lint" / f"{'-'.join(folder.parts)}.cpp"
        unit.parent.mkdir(exist_ok=True)
        unit.write_text("".join(f'#include "{source}"\n' for source in sources), encoding="utf-8")
        options = ["--quiet", "--warnings-as-errors=*", "--header-filter=.*"]
        return run(["clang-tidy", *options, str(unit), "--"], include_flags(commands[sources[0]]))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # The list lets every folder report before a failure ends the search.
        passed = list(pool.map(check, folders))
    return all(passed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="format and apply ruff's fixes instead")
    args = parser.parse_args()

    files = known_files()
    cpp = [file for file in files if file.suffix in (".c", ".cpp", ".h")]
    python = [file for file in files if file.suffix in (".py", ".pyi") or file.name in LIT_CONFIGS]
    typed = [file for file in python if file.parts[0] != "test"]

    if args.fix:
        passed = {
            "clang-format": run(["clang-format", "-i"], cpp),
            # Fixes can leave code unformatted, so they come first.
            "ruff check": run(["ruff", "check", "--fix"], python),
            "ruff format": run(["ruff", "format"], python),
        }
    else:
        passed = {
            "clang-format": run(["clang-format", "--dry-run", "-Werror"], cpp),
            "ruff check": run(["ruff", "check"], python),
            "ruff format": run(["ruff", "format", "--check"], python),
            "mypy": run(["mypy", "--strict"], typed),
            "clang-tidy": run_clang_tidy(cpp),
        }
    if failed := [tool for tool, ok in passed.items() if not ok]:
        sys.exit(f"error: failed: {', '.join(failed)}")
    print(f"passed: {', '.join(passed)}")


if __name__ == "__main__":
    main()
