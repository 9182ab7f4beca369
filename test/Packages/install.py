"""Installs the wheel, and HEAD by its git URL, each in a new virtual environment, and uses them."""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from utils.build_wheel import REUSE_BUILD, ROOT, build_wheel

HERE = Path(__file__).resolve().parent
ENVIRONMENT = Path(sys.prefix).resolve()
OLD_NEIGHBOURS = ["numpy==1.26.*", "onnx==1.15.*", "onnxruntime==1.17.*", "protobuf==3.20.*"]


class Venv:
    def __init__(self, folder, python):
        self.folder = folder
        self.python = folder / "venv" / "bin" / "python"
        shutil.copytree(ROOT / "examples" / "digits", folder / "digits")
        subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)

    def install(self, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", self.python]
        subprocess.run([*pip, "install", "--quiet", *arguments], cwd=self.folder, check=True)

    def run(self, script, *arguments):
        print(self.folder.name, script, *arguments, flush=True)
        bare = {"PATH": str(self.python.parent), "HOME": str(self.folder)}
        command = [self.python, shutil.copy(HERE / script, self.folder), *arguments]
        subprocess.run(command, cwd=self.folder, env=bare, check=True, timeout=600)

    def run_beside_neighbours(self):
        for order in itertools.permutations(["qdialect", "onnx", "onnxruntime"]):
            self.run("neighbours.py", *order)
        self.run("neighbours.py", "--global", "libstdc++.so.6", "onnx", "onnxruntime", "qdialect")
        self.run("neighbours.py", "--global", "qdialect", "onnxruntime", "onnx")
        # These are the very libraries that the package has copies of.
        twins = [next(ENVIRONMENT.glob(f"lib/lib{name}.so*")) for name in ["onnx", "MLIR"]]
        self.run("neighbours.py", "--global", *twins, "qdialect")


def find_system_python():
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    folders = [x for x in os.get_exec_path() if not Path(x).resolve().is_relative_to(ENVIRONMENT)]
    python = shutil.which(name, path=os.pathsep.join([os.defpath, *folders]))
    return python or sys.exit(f"error: found no {name} outside .env/; name a Python with --python")


def test_wheel(folder, args):
    venv = Venv(folder / "wheel", args.python or find_system_python())
    wheel = build_wheel(args.python or sys.executable)
    assert "manylinux" in wheel.name, wheel
    venv.install(wheel)
    venv.run("demo.py", ENVIRONMENT, ROOT)
    # The old ones have no builds for a newer Python.
    venv.install(
        "--only-binary=:all:", *(["onnx", "onnxruntime"] if args.python else OLD_NEIGHBOURS)
    )
    venv.run_beside_neighbours()


def test_git(folder, args):
    changes = ["git", "status", "--porcelain", "--untracked-files=no"]
    if not args.from_scratch and subprocess.check_output(changes, cwd=ROOT):
        sys.exit("error: the development build is not HEAD's; commit, or pass --from-scratch")
    venv = Venv(folder / "git", sys.executable)
    venv.install(*([] if args.from_scratch else REUSE_BUILD), f"git+{ROOT.as_uri()}")
    venv.run("demo.py", ROOT / "build")
    venv.install("onnx", "onnxruntime")
    venv.run_beside_neighbours()


parser = argparse.ArgumentParser(prog="./dev test-packages", description=__doc__)
parser.add_argument("--only", choices=["wheel", "git"])
parser.add_argument("--python", help="the Python to build and install the wheel for")
parser.add_argument("--from-scratch", action="store_true", help="compile all of the git install")
arguments = parser.parse_args()
os.environ.pop("PYTHONPATH", None)
for name, test in {"git": test_git, "wheel": test_wheel}.items():
    if arguments.only in (None, name):
        with tempfile.TemporaryDirectory() as temporary:
            test(Path(temporary), arguments)
        print(f"passed: {name}")
