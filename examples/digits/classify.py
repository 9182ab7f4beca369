"""Classifies handwritten digits with q-run and the quantized model in this folder.

The images were held out from training. They and their labels come from "Optical Recognition of
Handwritten Digits" by E. Alpaydin and C. Kaynak (1998), UCI Machine Learning Repository.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
SHADES = " .:-=+*#%@"


def draw(image: NDArray[np.float32]) -> None:
    levels = np.rint(image * (len(SHADES) - 1)).astype(int)
    for row in levels:
        # A terminal cell is about twice as high as it is wide.
        print("".join(SHADES[level] * 2 for level in row), flush=True)


def run_model(image: Path) -> NDArray[np.float32]:
    """Compiles and runs the model, and returns one logit for each digit."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["q-run", str(HERE / "model.onnx"), "--input", f"images={image}"]
        command += [f"--output-dir={folder}", "--output-format=npy"]
        try:
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        except FileNotFoundError:
            sys.exit("error: q-run is not on PATH; run this as ./dev demo")
        except subprocess.CalledProcessError as error:
            sys.exit(f"error: q-run failed with status {error.returncode}")
        logits: NDArray[np.float32] = np.load(Path(folder, "output_0.npy"))[0]
        return logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "digit", nargs="?", type=int, choices=range(10), default=3, help="the image to classify"
    )
    digit = parser.parse_args().digit

    image = HERE / "inputs" / f"digit_{digit}.npy"
    draw(np.load(image)[0, 0])
    logits = run_model(image)
    probability = 1 / np.exp(logits - logits.max()).sum()
    print(f"\nprediction: {logits.argmax()} (probability {probability:.1%})")
    print(f"true label: {digit}")


if __name__ == "__main__":
    main()
