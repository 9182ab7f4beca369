"""Imports each part of a split-file test, in order: python -m import_parts TEST FOLDER.

Prints `part NAME:` and then what q-translate wrote. A part whose name starts with `bad-` must be
refused with status 1, and q-opt must read back what the others give.
"""

import re
import subprocess
import sys
from pathlib import Path

from tool_runner import refuse, run

test, folder = sys.argv[1:]
subprocess.run(["split-file", "--no-leading-lines", test, folder], check=True)
for name in re.findall(r"^#--- (\S+)$", Path(test).read_text(), re.MULTILINE):
    print(f"part {name}:")
    command = ["q-translate", "--import-onnx", name]
    if name.startswith("bad-"):
        print(refuse(*command, cwd=folder), end="")
    else:
        result = run(*command, cwd=folder)
        run("q-opt", input=result.stdout)
        print(result.stderr + result.stdout, end="")
