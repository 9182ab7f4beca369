"""Shows the measurements of the CPU's engines, as tables and as a chart."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from bench.engines import ONNX_RUNTIME, QDIALECT
from bench.host import Peak
from bench.tables import ratios, table, with_spread
from bench.time_engine import DECODED_LENGTH
from bench.timing import Measurement, Settings, find_pasts
from examples.smollm.model import HEAD_DEPTH

CANNOT_RUN = "cannot run it"
# A decoder may take this many times the size of its file, and its cache.
MEMORY_FACTOR = 1.25
COLORS = ["#1a6fb5", "#8a8f98", "#d9922e", "#5aa469"]


def get_times(each: Measurement, case: str, engine: str, threads: int) -> list[float]:
    return [result.milliseconds[case] for result in each.results[engine, threads]]


def get_name(each: Measurement) -> str:
    name, *others = each.workload.cases
    return name.partition(",")[0] if others else name


def describe_share(each: Measurement, case: str, milliseconds: float, peak: Peak) -> str:
    if case in each.operations:
        return f"{1000 * each.operations[case] / milliseconds / peak.operations:.0%}"
    if len(each.workload.cases[case]["tokens"]) > 1:
        return ""
    return f"{1000 * each.workload.model.stat().st_size / milliseconds / peak.bytes:.0%} of memory"


def latency_table(
    measurements: Sequence[Measurement], settings: Settings, peaks: Mapping[int, Peak]
) -> str:
    peers = [engine for engine in settings.engines if engine != QDIALECT]
    rows = []
    for each in measurements:
        for case, threads in itertools.product(each.workload.cases, settings.threads):
            ours = get_times(each, case, QDIALECT, threads)
            share = describe_share(each, case, median(ours), peaks[threads]) if peaks else ""
            row = [case, str(threads), with_spread(ours), share]
            for peer in peers:
                row.append(
                    CANNOT_RUN
                    if peer in each.failures
                    else with_spread(ratios(get_times(each, case, peer, threads), ours))
                )
            rows.append(row)
    columns = [f"{QDIALECT} (ms)", "Share of peak", *(f"Speed-up over {peer}" for peer in peers)]
    return table(["Model", "Threads", *columns], rows)


def cost_table(measurements: Sequence[Measurement], settings: Settings) -> str:
    def describe(each: Measurement, engine: str) -> str:
        if engine in each.failures:
            return CANNOT_RUN
        results = [x for threads in settings.threads for x in each.results[engine, threads]]
        seconds = each.compile_seconds.get(engine, median(x.open_seconds for x in results))
        megabytes = max(x.peak_bytes for x in results) / 1e6
        return f"{seconds:.1f} s, {megabytes:.0f} MB, {each.sqnr[engine]:.0f} dB"

    rows = [
        [get_name(each), each.workload.weights, *(describe(each, x) for x in settings.engines)]
        for each in measurements
    ]
    return table(["Model", "Weights", *settings.engines], rows)


def list_notes(measurements: Sequence[Measurement]) -> str:
    lines = []
    for each in measurements:
        lines.append(f"- {get_name(each)}, {QDIALECT}'s check: {each.check}")
        lines += [f"- {get_name(each)}, {engine}: {why}" for engine, why in each.failures.items()]
    return "\n".join(lines)


def decoding_table(each: Measurement, settings: Settings) -> str:
    """Shows the most that any round took, beside the limit."""
    heads = sum(find_pasts(each.workload).values())
    cache = heads * DECODED_LENGTH * HEAD_DEPTH * np.dtype(np.float32).itemsize
    file = each.workload.model.stat().st_size
    sizes = [file, cache, MEMORY_FACTOR * file + cache]
    for engine in (QDIALECT, ONNX_RUNTIME):
        results = [x for threads in settings.threads for x in each.results[engine, threads]]
        sizes.append(max(x.decoding_bytes for x in results))
    columns = ["File", f"Cache of {DECODED_LENGTH} tokens", f"{MEMORY_FACTOR} x file + cache"]
    header = [f"{name} (MB)" for name in (*columns, QDIALECT, ONNX_RUNTIME)]
    return table(header, [[f"{size / 1e6:.1f}" for size in sizes]])


def draw_chart(
    measurements: Sequence[Measurement], settings: Settings, title: str, path: Path
) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    cases = [(each, case) for each in measurements for case in each.workload.cases]
    engines = [engine for engine in settings.engines if engine != ONNX_RUNTIME]
    figure = Figure(figsize=(9, 1.3 + 0.42 * len(cases)), layout="constrained")
    panels = figure.subplots(1, len(settings.threads), sharex=True, sharey=True, squeeze=False)[0]
    height = 0.84 / len(engines)
    for axes, threads in zip(panels, settings.threads, strict=True):
        axes.axvline(1, color=COLORS[1], label=ONNX_RUNTIME, zorder=0)
        for i, (engine, color) in enumerate(zip(engines, COLORS[:1] + COLORS[2:], strict=False)):
            speeds = [
                0.0
                if engine in each.failures
                else median(
                    ratios(*(get_times(each, case, x, threads) for x in (ONNX_RUNTIME, engine)))
                )
                for each, case in cases
            ]
            positions = np.arange(len(cases)) + (i - (len(engines) - 1) / 2) * height
            bars = axes.barh(positions, speeds, height, color=color, label=engine)
            labels = [f"{speed:.2f}" if speed else CANNOT_RUN for speed in speeds]
            axes.bar_label(bars, labels, padding=2, fontsize=7)
        axes.set_title(f"{threads} thread{'s' * (threads > 1)}", fontsize=10)
        axes.set_xlabel(f"Speed relative to {ONNX_RUNTIME}")
        axes.margins(x=0.1, y=0.01)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(cases)), [case for _, case in cases])
    panels[0].invert_yaxis()
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle(title, fontsize=10)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
