"""Starts QDialect's tools. It lies outside the package, whose import they need not wait for."""

import os
import signal
import sys
from functools import partial
from typing import NoReturn


def _become(tool: str) -> NoReturn:
    # Python ignores these, which the tool would inherit.
    for number in [signal.SIGPIPE, signal.SIGXFSZ]:
        signal.signal(number, signal.SIG_DFL)
    path = f"{__file__.rpartition('/')[0]}/qdialect/bin/{tool}"
    os.execv(path, [path, *sys.argv[1:]])


q_compile = partial(_become, "q-compile")
q_opt = partial(_become, "q-opt")
q_run = partial(_become, "q-run")
q_translate = partial(_become, "q-translate")
