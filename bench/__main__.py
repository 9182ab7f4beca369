"""Times QDialect beside its peers, examines its GPU code beside IREE's, and prints tables."""

import argparse
import math
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from bench import data, gpu, report, startup, timing
from bench.code_objects import CHIPS
from bench.engines import ENGINES, ONNX_RUNTIME, QDIALECT
from bench.host import Peak, describe_cpu, measure_peaks
from bench.workloads import WORKLOADS
from examples.resnet50 import model

LANGUAGE_MODELS = ["minilm", "smollm"]
# The parts that time models, and which.
MODELS = {
    "latency": [name for name in WORKLOADS if name not in LANGUAGE_MODELS],
    **{name: [name] for name in LANGUAGE_MODELS},
}
PEERS = {"OpenVINO": "openvino", "IREE": "iree-base-compiler"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--rounds", type=int, default=5, help="processes for each figure")
    parser.add_argument("--seconds", type=float, default=2.0, help="timed seconds in each process")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2], help="thread counts")
    parser.add_argument(
        "--target", default="host", help="QDialect's and IREE's; x86-64-v3 also limits OpenVINO"
    )
    parts = [*MODELS, *PARTS]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    parser.add_argument("--models", nargs="+", choices=list(WORKLOADS), help="time only these")
    parser.add_argument(
        "--peers", nargs="*", choices=list(PEERS), default=list(PEERS), help="beside ONNX Runtime"
    )
    parser.add_argument("--chart", type=Path, help="draw the speeds in this .svg or .png file")
    parser.add_argument(
        "--emulate",
        nargs="*",
        choices=list(CHIPS),
        default=["gfx942", "gfx1201"],
        help="the chips whose bank conflicts are counted",
    )
    args = parser.parse_args()
    if not all(0 < value < math.inf for value in (args.rounds, args.seconds, *args.threads)):
        parser.error("--rounds, --seconds and --threads must be positive")
    args.threads = sorted(set(args.threads))
    return args


def describe_setting(target: str) -> str:
    return f"CPU: {describe_cpu()}. Target: {target}. ONNX Runtime {version('onnxruntime')}."


def describe_rounds(args: argparse.Namespace) -> str:
    return f"Batch 1; median (lowest to highest) over {args.rounds} rounds of {args.seconds:g} s:"


def print_latencies(names: list[str], args: argparse.Namespace) -> None:
    peers = [] if args.target.startswith("gfx") else args.peers
    engines = [name for name in ENGINES if name in (QDIALECT, ONNX_RUNTIME, *peers)]
    settings = timing.Settings(engines, args.target, args.threads, args.rounds, args.seconds)
    with tempfile.TemporaryDirectory() as folder:
        measurements, trials = [], []
        for name in names:
            trials.append(measure_peaks(args.threads, args.target, Path(folder)))
            measurements.append(timing.measure(WORKLOADS[name](), settings, Path(folder)))
    # A busy moment would lower the peak, and so flatter every share.
    peaks = {
        n: Peak(max(x[n].operations for x in trials), max(x[n].bytes for x in trials))
        for n in trials[0]
    }

    print(describe_setting(args.target), *(f"{x} {version(PEERS[x])}." for x in peers))
    for threads, peak in peaks.items():
        rates = f"{peak.operations / 1e9:.0f} GOP/s, {peak.bytes / 1e9:.1f} GB/s"
        print(f"Peak with --threads={threads}: {rates}.")
    print(
        f"\n{describe_rounds(args)}",
        report.latency_table(measurements, settings, peaks),
        "Time to compile, peak memory, and the output's signal-to-noise ratio:",
        report.cost_table(measurements, settings),
        report.list_notes(measurements),
        sep="\n\n",
    )
    for each in measurements:
        if each.workload.is_decoder:
            print(f"\nResident memory while decoding:\n\n{report.decoding_table(each, settings)}")
    if args.chart:
        report.draw_chart(measurements, settings, f"Batch 1 on {describe_cpu()}", args.chart)


def print_data(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"A {data.ROWS} x {data.DEPTH} x {data.COLUMNS} product on one thread:",
            data.data_table(Path(folder), args.target, args.seconds),
            sep="\n\n",
        )


def print_startup(args: argparse.Namespace) -> None:
    threads = args.threads[-1]
    with tempfile.TemporaryDirectory() as folder:
        print(
            describe_setting("host"),
            f"ResNet-50 with s8 activations on {threads} threads, in a new process; median "
            f"(lowest to highest) over {args.rounds} rounds:",
            startup.opening_table(model.quantized_model("s8"), Path(folder), threads, args.rounds),
            "A call from Python, on a Relu of 8 elements:",
            startup.call_table(Path(folder), args.threads, args.rounds, args.seconds),
            sep="\n\n",
        )


def print_gpu_code(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"A {gpu.SIZE} x {gpu.SIZE} x {gpu.SIZE} int8 product, from the code and in emulation. "
            f"IREE {version('iree-base-compiler')}.",
            gpu.product_table(Path(folder), args.emulate),
            "ResNet-50, s8 activations:",
            gpu.network_table(Path(folder), model.quantized_model("s8")),
            sep="\n\n",
        )


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "data": print_data,
    "startup": print_startup,
    "gpu-code": print_gpu_code,
}


def main() -> None:
    args = parse_arguments()
    if names := args.models or [x for part in args.only for x in MODELS.get(part, [])]:
        print_latencies(names, args)
    for part in PARTS:
        if part in args.only and not args.models:
            print()
            PARTS[part](args)


if __name__ == "__main__":
    main()
