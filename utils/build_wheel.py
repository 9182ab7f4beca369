"""Builds the self-contained wheel into build/dist. The development build must be up to date."""

import argparse
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from utils.licences import INDEX

ROOT = Path(__file__).resolve().parent.parent

# With the development build's flags and paths, only the binding is compiled again.
REUSE_BUILD = [
    "--config-settings=cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON",
    "--config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER="
    f"{ROOT}/utils/reuse_development_build.sh",
]


def check_licences(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        folder = zipfile.Path(archive, f"{'-'.join(wheel.name.split('-')[:2])}.dist-info/licenses/")
        names = [line.split()[0] for line in (folder / INDEX).read_text().splitlines()]
        if missing := [name for name in names if not (folder / name).exists()]:
            sys.exit(
                f"error: conda's cache of packages lacks the licences of {', '.join(missing)}; "
                "delete .env/ to install them again"
            )


def build_wheel(python: str = sys.executable) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "--python", python]
        subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, *REUSE_BUILD, ROOT], check=True)
        (plain,) = Path(folder).glob("*.whl")
        check_licences(plain)
        # It has nothing left to bundle, but finds the oldest glibc that suffices, for the tag.
        tagged = Path(folder, "tagged")
        subprocess.run(["auditwheel", "repair", "--wheel-dir", tagged, plain], check=True)
        (wheel,) = tagged.iterdir()
        result = ROOT / "build" / "dist" / wheel.name
        result.parent.mkdir(exist_ok=True)
        result.write_bytes(wheel.read_bytes())
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev wheel", description=__doc__)
    parser.add_argument("python", nargs="?", default=sys.executable, help="the Python to build for")
    try:
        print(build_wheel(parser.parse_args().python))
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
