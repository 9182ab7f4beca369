"""Formats the results as Markdown tables."""

import itertools
from collections.abc import Mapping, Sequence
from statistics import median

from bench.timing import QDIALECT, Case, Timings
from bench.workloads import Workload


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def with_spread(values: Sequence[float]) -> str:
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    """Divides within each round, which cancels slow changes in the machine's speed."""
    return [top / bottom for top, bottom in zip(numerators, denominators, strict=True)]


def accuracy_table(scores: Mapping[str, Mapping[str, float]]) -> str:
    """Takes the SQNR of each engine on each workload."""
    engines = list(next(iter(scores.values())))
    rows = [[name, *(f"{row[engine]:.1f}" for engine in engines)] for name, row in scores.items()]
    return table(["Model", *(f"{engine} (dB)" for engine in engines)], rows)


def latency_table(
    timings: Timings,
    workloads: Sequence[Workload],
    thread_counts: Sequence[int],
    peers: Sequence[str],
) -> str:
    header = ["Model", "Threads", f"{QDIALECT} (ms)"]
    for peer in peers:
        header += [f"{peer} (ms)", f"Speed-up over {peer}"]
    rows = []
    for workload, threads in itertools.product(workloads, thread_counts):
        ours = timings[Case(workload.name, threads, QDIALECT)]
        row = [workload.name, str(threads), with_spread(ours)]
        for peer in peers:
            theirs = timings[Case(workload.name, threads, peer)]
            row += [with_spread(theirs), with_spread(ratios(theirs, ours))]
        rows.append(row)
    return table(header, rows)


def sign_table(
    timings: Timings, workloads: Sequence[Workload], thread_counts: Sequence[int]
) -> str:
    """Shows what signed activations cost QDialect, for each network that comes both ways."""
    unsigned = {each.network: each.name for each in workloads if each.activations == "u8"}
    rows = []
    for workload, threads in itertools.product(workloads, thread_counts):
        if workload.activations == "s8" and workload.network in unsigned:
            s8 = timings[Case(workload.name, threads, QDIALECT)]
            u8 = timings[Case(unsigned[workload.network], threads, QDIALECT)]
            rows.append([workload.network, str(threads), with_spread(ratios(s8, u8))])
    return table(["Model", "Threads", f"{QDIALECT}'s time, s8 / u8"], rows)
