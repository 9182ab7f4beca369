"""Copies x86 assembly's innermost loops that contain a given instruction: inner_loops.py NAME."""

import re
import sys

LOOP = re.compile(r"^(\.LBB\w+):(?:(?!^\.LBB).)*?^\tj\w+\t\1$", re.MULTILINE | re.DOTALL)

for loop in LOOP.finditer(sys.stdin.read()):
    if sys.argv[1] in loop.group():
        print(loop.group())
