"""Times QDialect beside ONNX Runtime, examines its GPU code beside IREE's, and prints tables."""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench import gpu, language, report, startup, timing
from bench.check import check
from bench.code_objects import CHIPS
from bench.host import describe_cpu
from bench.workloads import prepare
from examples.resnet50 import model


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--rounds", type=int, default=5, help="processes for each figure")
    parser.add_argument("--seconds", type=float, default=2.0, help="timed seconds in each process")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2], help="thread counts")
    parser.add_argument("--target", default="host", help="QDialect's target; peers use the host")
    parser.add_argument(
        "--only", nargs="+", choices=list(PARTS), default=list(PARTS), help="the parts to run"
    )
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


def print_latencies(args: argparse.Namespace) -> None:
    engines = timing.engine_commands(args.target)
    peers = [engine for engine in engines if engine != timing.QDIALECT]

    with tempfile.TemporaryDirectory() as folder:
        workloads = prepare(Path(folder))
        print("Checking the outputs", file=sys.stderr)
        scores = {each.name: check(each, args.threads, args.target) for each in workloads}
        timings = timing.measure(engines, workloads, args.threads, args.rounds, args.seconds)

    print(
        describe_setting(args.target),
        "Signal-to-noise ratio of the output, against ONNX Runtime's unoptimized run:",
        report.accuracy_table(scores),
        describe_rounds(args),
        report.latency_table(timings, workloads, args.threads, peers),
        report.sign_table(timings, workloads, args.threads),
        sep="\n\n",
    )


def print_language_model(name: str, args: argparse.Namespace) -> None:
    print("Checking the outputs", file=sys.stderr)
    accuracy = [language.CHECKS[name](threads, args.target) for threads in args.threads]
    results = language.measure(name, args.threads, args.target, args.rounds, args.seconds)
    print(
        describe_setting(args.target),
        accuracy[0],
        describe_rounds(args),
        language.latency_table(results, args.threads),
        sep="\n\n",
    )
    if name == "smollm":
        print("\nResident memory while decoding, above a process with a trivial model:\n")
        print(language.memory_table(results, args.threads))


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
    "latency": print_latencies,
    "minilm": partial(print_language_model, "minilm"),
    "smollm": partial(print_language_model, "smollm"),
    "startup": print_startup,
    "gpu-code": print_gpu_code,
}


def main() -> None:
    args = parse_arguments()
    for part in args.only:
        PARTS[part](args)
        print()


if __name__ == "__main__":
    main()
