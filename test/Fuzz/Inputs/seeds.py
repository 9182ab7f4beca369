"""Writes the first inputs of a fuzzer: seeds.py importer|npy FOLDER [FOLDER OF MODELS...]."""

import hashlib
import io
import itertools
import re
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import parser

SOURCE = Path(__file__).resolve().parents[3]
MAX_BYTES = 8192


def make_models(folders):
    """The tests' models in both of ONNX's forms, and the small ones in the folders."""
    for path in (SOURCE / "test").rglob("*.onnxtxt"):
        for part in re.split(r"^#--- .*$", path.read_text(), flags=re.MULTILINE):
            text = re.sub(r"^#.*\n", "", part, flags=re.MULTILINE)
            try:
                yield parser.parse_model(text).SerializeToString()
                yield text.encode()
            except (parser.ParseError, ValueError):
                continue
    for folder in folders:
        for path in Path(folder).rglob("*.onnx"):
            if path.is_file() and path.stat().st_size <= MAX_BYTES:
                yield path.read_bytes()
    suite = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
    yield from (path.read_bytes() for path in suite.glob("*/model.onnx") if folders)


def make_arrays(_):
    codes = ["?", "i1", "<u2", ">i4", "<i8", ">f2", "<f4", ">f8"]
    shapes = [(), (0, 2), (3,), (2, 1, 3)]
    for code, shape, order, version in itertools.product(codes, shapes, "CF", [1, 2, 3]):
        array = np.arange(np.prod(shape)).reshape(shape).astype(code, order=order)
        np.lib.format.write_array(file := io.BytesIO(), array, (version, 0))
        yield file.getvalue()


fuzzer, corpus, *folders = sys.argv[1:]
Path(corpus).mkdir(parents=True, exist_ok=True)
for seed in {"importer": make_models, "npy": make_arrays}[fuzzer](folders):
    if len(seed) <= MAX_BYTES:
        (Path(corpus) / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
