"""Copies binaries into a Python package, with every library of the environment that they load.

A process may hold another LLVM, protobuf or libstdc++, and one that was loaded with RTLD_GLOBAL
would take the place of ours, symbol by symbol. So the copies get names of their own, and so do
their symbols.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from utils.licences import write_licences

# A process must have one unwinder, and every system has this one.
SHARED_WITH_SYSTEM = {"libgcc_s.so.1"}


class Bundler:
    def __init__(self, environment: Path, package: Path) -> None:
        self.environment = environment.resolve()
        self.package = package

    def call(self, tool: str, *arguments: str | Path) -> str:
        return subprocess.check_output([self.environment / "bin" / tool, *arguments], text=True)

    def find_libraries(self, binaries: list[Path]) -> dict[str, Path]:
        """Returns the files of the environment that the binaries load, by their sonames."""
        listing = subprocess.check_output(["ldd", *binaries], text=True, env={"PATH": os.defpath})
        found = {
            name: Path(path).resolve()
            for name, path in re.findall(r"^\t(\S+) => (.+) \(0x", listing, re.MULTILINE)
        }
        return {
            name: path
            for name, path in found.items()
            if path.is_relative_to(self.environment) and name not in SHARED_WITH_SYSTEM
        }

    def find_symbols(self, binary: Path) -> set[str]:
        listing = self.call("llvm-nm", "--dynamic", "--defined-only", "--format=posix", binary)
        rows = (line.split() for line in listing.splitlines())
        # The absolute ones are the names of symbol versions.
        return {name.partition("@")[0] for name, kind, *_ in rows if kind != "A"}

    def copy(self, source: Path, target: Path, sonames: dict[str, str], symbols: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        self.call("llvm-strip", "--strip-unneeded", source, "-o", target)
        shutil.copymode(source, target)
        folder = os.path.relpath(self.package / "lib", target.parent)
        edits = ["--set-rpath", f"$ORIGIN/{folder}"]
        if target.name in sonames.values():
            edits += ["--set-soname", target.name]
        for old, new in sonames.items():
            edits += ["--replace-needed", old, new]
        self.call("patchelf", *edits, target)
        self.call("patchelf", "--rename-dynamic-symbols", symbols, target)

    def bundle(self, binaries: dict[Path, Path]) -> list[Path]:
        """Copies each binary to its place, and returns the libraries that went with them."""
        libraries = self.find_libraries(list(binaries))
        sonames = {name: name.replace(".so", "-qdialect.so", 1) for name in libraries}
        places = {path: self.package / "lib" / sonames[name] for name, path in libraries.items()}

        with ThreadPoolExecutor(os.cpu_count()) as pool, tempfile.TemporaryDirectory() as folder:
            names = set[str]().union(*pool.map(self.find_symbols, places))
            # Python and the runtime look up our C functions by name.
            for ours in pool.map(self.find_symbols, binaries):
                names |= {name for name in ours if name.startswith("_Z")}
            symbols = Path(folder, "symbols")
            # Demanglers take what follows a dot for a remark.
            symbols.write_text("".join(f"{name} {name}.q\n" for name in names), encoding="utf-8")
            for copied in [
                pool.submit(self.copy, source, target, sonames, symbols)
                for source, target in (places | binaries).items()
            ]:
                copied.result()
        return list(places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--package", type=Path, required=True)
    parser.add_argument("--licences", type=Path, required=True, help="the folder to write them to")
    parser.add_argument("--module", type=Path, required=True)
    parser.add_argument("--tools", type=Path, nargs="+", required=True)
    parser.add_argument("--libraries", type=Path, nargs="+", required=True)
    args = parser.parse_args()

    folders = {".": [args.module], "bin": args.tools, "lib": args.libraries}
    binaries = {
        file: args.package / folder / file.name
        for folder, files in folders.items()
        for file in files
    }
    bundler = Bundler(args.environment, args.package)
    write_licences(bundler.environment, bundler.bundle(binaries), args.licences)


if __name__ == "__main__":
    main()
