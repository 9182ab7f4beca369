"""Builds the self-contained wheel into build/dist. The development build must be up to date."""

import argparse
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from utils.licences import INDEX

ROOT = Path(__file__).resolve().parent.parent
# Systems with an older glibc 2 have a libgcc without the float16 conversions.
OLDEST_GLIBC_MINOR = 35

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


def find_platform_tag(wheel: Path) -> str:
    """auditwheel would hold the versions in our own libstdc++ against the system's."""
    minors = {OLDEST_GLIBC_MINOR}
    with zipfile.ZipFile(wheel) as archive:
        for contents in map(archive.read, archive.namelist()):
            if contents.startswith(b"\x7fELF"):
                minors.update(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", contents)))
    return f"manylinux_2_{max(minors)}_{platform.machine()}"


def build_wheel(python: str = sys.executable) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "--python", python]
        subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, *REUSE_BUILD, ROOT], check=True)
        (plain,) = Path(folder).glob("*.whl")
        check_licences(plain)
        retag = [sys.executable, "-m", "wheel", "tags", "--remove", "--platform-tag"]
        subprocess.run([*retag, find_platform_tag(plain), plain], check=True)
        (wheel,) = Path(folder).glob("*.whl")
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
