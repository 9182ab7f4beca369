# REQUIRES: x86
# RUN: rm -rf %t && mkdir %t && %python %s %{source} %t
# RUN: diff %{source}/docs/reference/dialect.md %{build}/include/QDialect/reference/dialect.md
# RUN: diff %{source}/docs/reference/passes.md %{build}/include/QDialect/reference/passes.md
# RUN: q-translate --describe-operators | diff %{source}/docs/reference/operators.md -
"""The manual's commands and programs run, and its links resolve."""

import re
import subprocess
import sys
from pathlib import Path

source, folder = map(Path, sys.argv[1:])
(folder / "examples").symlink_to(source / "examples")

commands = 0
for page in [source / "README.md", *sorted((source / "docs").glob("*.md"))]:
    text = page.read_text()
    for link in re.findall(r"\]\(([^)#: ]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists(), f"{page.name} links to {link}"
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for line in block.splitlines():
            if not line.startswith("./dev"):
                subprocess.run(line, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
                commands += 1
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)
assert commands > 0
