"""Creates a conda environment with py-rattler, for machines without micromamba, mamba or conda.

This runs on the system's Python, which may be as old as 3.9.
"""

from __future__ import annotations

import argparse
import asyncio
import sys
from pathlib import Path

import rattler
import yaml

CHANNEL = "conda-forge"


def read_specs(path: Path) -> list[str]:
    """Returns the packages of an environment.yml, refusing what only conda itself could honour."""
    environment = yaml.safe_load(path.read_text(encoding="utf-8"))
    if not isinstance(environment, dict):
        raise ValueError("expected a mapping with a `dependencies` list")
    for channel in environment.get("channels") or []:
        if channel not in (CHANNEL, "nodefaults"):
            raise ValueError(f"expected only the channel {CHANNEL}, found {channel}")
    specs = environment.get("dependencies")
    if not isinstance(specs, list) or not all(isinstance(spec, str) for spec in specs):
        raise ValueError("expected `dependencies` to be a flat list of conda packages")
    return specs


async def create(specs: list[str], prefix: Path) -> None:
    # The virtual packages keep the solver from choosing builds that need a newer glibc.
    records = await rattler.solve(
        [CHANNEL], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, metavar="ENVIRONMENT_YML")
    parser.add_argument("prefix", type=Path, metavar="PREFIX")
    args = parser.parse_args()
    try:
        specs = read_specs(args.environment)
    except (OSError, ValueError, yaml.YAMLError) as error:
        sys.exit(f"error: {args.environment}: {error}")
    # The prefix is written into the installed scripts, so it has to be absolute.
    asyncio.run(create(specs, args.prefix.resolve()))


if __name__ == "__main__":
    main()
