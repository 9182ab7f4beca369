"""Stands in for q-run: optimizes and exports a model, then runs the result in ONNX Runtime."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper


def export(model: Path, folder: Path) -> Path:
    imported, optimized, exported = (folder / n for n in ("a.mlir", "b.mlir", "model.onnx"))
    subprocess.run(["q-translate", "--import-onnx", model, "-o", imported], check=True)
    subprocess.run(["q-opt", imported, "--q-optimize", "-o", optimized], check=True)
    subprocess.run(["q-translate", "--export-onnx", optimized, "-o", exported], check=True)
    onnx.checker.check_model(exported, full_check=True)
    return exported


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--input-dir", type=Path, required=True)
    parser.add_argument("--output-dir", type=Path, required=True)
    arguments = parser.parse_args()

    options = onnxruntime.SessionOptions()
    # ONNX Runtime's fused u8 x s8 kernels saturate on x86 without VNNI.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    with tempfile.TemporaryDirectory() as folder:
        session = onnxruntime.InferenceSession(export(arguments.model, Path(folder)), options)
    inputs = {
        port.name: numpy_helper.to_array(onnx.load_tensor(arguments.input_dir / f"input_{i}.pb"))
        for i, port in enumerate(session.get_inputs())
    }
    for i, output in enumerate(session.run(None, inputs)):
        tensor = numpy_helper.from_array(np.asarray(output))
        onnx.save_tensor(tensor, arguments.output_dir / f"output_{i}.pb")


if __name__ == "__main__":
    main()
