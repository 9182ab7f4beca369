# RUN: %python %s %t
"""Progress shows on a terminal, and leaves nothing behind but warnings."""

import os
import pty
import subprocess

from tool_runner import enter_empty_folder

enter_empty_folder()
MODEL = b"""<ir_version: 10, opset_import: ["" : 21]>
g (float[2] x) => (y) <float s = {0}> { y = QuantizeLinear(x, s) }"""
WARNING = b"node 'y' (QuantizeLinear): scale 's' is zero"
ERASE = b"\r\x1b[K"


def start(stderr):
    """The tool reads its model from a pipe, so it takes as long as we make it wait."""
    environment = {**os.environ, "TERM": "xterm"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    return subprocess.Popen(["q-run", "-", "--compile-cache=off"], env=environment, **pipes)


def read(terminal):
    try:
        return os.read(terminal, 4096)
    except OSError:
        return b""


piped = start(subprocess.PIPE)
terminal, device = pty.openpty()
shown = start(device)
os.close(device)
screen = b""
while b"[2 s] -: reading" not in screen and b"[3 s]" not in screen and screen.count(ERASE) < 20:
    more = read(terminal)
    assert more, screen
    screen += more
assert screen.startswith(ERASE + b"[") and b"[0 s]" not in screen and b": reading" in screen, screen

output, _ = shown.communicate(MODEL)
while more := read(terminal):
    screen += more
assert shown.returncode == 0 and output.startswith(b"y: uint8[2]"), output
# What each line holds once the terminal has done its erasing.
warning, last = (line.rpartition(ERASE)[2] for line in screen.split(b"\r\n"))
assert warning.endswith(WARNING) and b" s] " not in warning and not last, screen

assert piped.communicate(MODEL)[1] == b"warning: " + WARNING + b"\n"
