"""Copies assembly's basic blocks that have an instruction so often: blocks.py NAME COUNT."""

import re
import sys

for block in re.split(r"^(?:\.LBB\w+|# %bb\.\d+):", sys.stdin.read(), flags=re.MULTILINE):
    if block.count(sys.argv[1]) == int(sys.argv[2]):
        print(block)
