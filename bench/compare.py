#!/usr/bin/python3
"""Runs the benchmarks of two builds in turn, and prints the medians of throughput and CPU side by side.

Each build folder is one that `scripts/build --benchmarks` made. The exit status is 1 if any figure of the second is
more than 10% worse. Run it on an idle machine; everything stays on loopback.
"""

import argparse
import json
import re
import resource
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOLERANCE = 0.10
TIMEOUT_S = 300


@dataclass(frozen=True)
class Figure:
    name: str
    more_is_better: bool = False


@dataclass(frozen=True)
class Setup:
    build: Path
    # Both builds get their load from one generator, and read one capture.
    fg_load: Path
    scratch: Path


Figures = dict[Figure, float]


def output(*command: object, check: bool = True) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=TIMEOUT_S)
    if check and done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def number(pattern: str, text: str) -> float:
    found = re.search(pattern, text, re.M)
    if not found:
        sys.exit(f"no figure matches {pattern} in:\n{text}")
    return float(found[1])


def google_benchmark(program: str, setup: Setup) -> Figures:
    report = json.loads(output(setup.build / "bin" / program, "--benchmark_format=json", "--benchmark_min_time=0.3"))
    return {Figure(f"{row['name']}, CPU {row['time_unit']}"): row["cpu_time"] for row in report["benchmarks"]}


def forwarding(load: str, setup: Setup) -> Figures:
    # Its exit status tells whether the latency met its target, which is not compared here.
    table = output(sys.executable, HERE / "flightgear/forwarding.py", "--flockwire", setup.build / "flockwire",
                   "--fg-load", setup.fg_load, "--load", load, "--runs", 1, "--seconds", 3, check=False)
    return {Figure("delivered, %", True): number(r"\| flockwire \| ([\d.]+)%", table),
            Figure("CPU ns a delivery"): number(r"\| flockwire (?:\| \S+ ){4}\| (\d+)", table)}


def xpmp2(setup: Setup) -> Figures:
    """It uses multicast, so it runs in a network namespace of its own."""
    text = output("unshare", "--net", "--map-root-user", "sh", "-c",
                  'PATH=$PATH:/usr/sbin; ip link set lo up && "$0" 2000 80 4', setup.build / "bin/bench_xpmp2")
    return {Figure("sender, % of a core"): number(r"^sender: +([\d.]+)", text),
            Figure("receiver, % of a core"): number(r"^receiver: +([\d.]+)", text),
            Figure("show, CPU ms a frame"): number(r"^show\(\): +([\d.]+)", text)}


def raknet(setup: Setup) -> Figures:
    text = output(setup.build / "bin/bench_raknet_transport", "throughput", 0.3)
    figures = {}
    for row in ("flockwire", "flockwire, offload"):
        figures[Figure(f"{row}, messages a second", True)] = number(rf"^{row} +(\d+)", text)
        figures[Figure(f"{row}, CPU us a message")] = number(rf"^{row} +\d.*messages/s +([\d.]+)", text)
    return figures


def native(setup: Setup) -> Figures:
    text = output(setup.build / "bin/bench_native", "scale", 250)
    return {Figure("250 clients, updates a second", True): number(r"^ +\d+ +\S+ +(\d+)", text),
            Figure("250 clients, CPU ns an update"): number(r"% +(\d+)", text)}


def capture(setup: Setup) -> Figures:
    path = setup.scratch / "large.pcap"
    if not path.exists():
        runpy.run_path(str(HERE / "capture/speed.py"))["write_capture"](path, pilots=50, seconds=900)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output(setup.build / "flockwire", "summary", path)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {Figure("summary of 250 MB, CPU s"): after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


BENCHMARKS: dict[str, Callable[[Setup], Figures]] = {
    **{f"forwarding-{load}": partial(forwarding, load) for load in ("idle", "crowd", "mixed", "world")},
    "flightgear": partial(google_benchmark, "bench_flightgear"),
    "motion": partial(google_benchmark, "bench_motion"),
    "xpmp2": xpmp2,
    "lludp": partial(google_benchmark, "bench_lludp"),
    "raknet-codec": partial(google_benchmark, "bench_raknet_codec"),
    "raknet": raknet,
    "native": native,
    "capture": capture,
}


def compare(name: str, setups: list[Setup], runs: int) -> bool:
    """Prints a row for each figure of the first build, and returns whether the second held them all."""
    samples: list[dict[Figure, list[float]]] = [defaultdict(list), defaultdict(list)]
    for run in range(runs):
        # They take turns at going first, so that a drift in the machine's speed favours neither.
        for side in (0, 1) if run % 2 == 0 else (1, 0):
            for figure, value in BENCHMARKS[name](setups[side]).items():
                samples[side][figure].append(value)
    held = True
    for figure, values in samples[0].items():
        before, after = statistics.median(values), statistics.median(samples[1][figure] or [float("nan")])
        ratio = after / before
        good = ratio >= 1 - TOLERANCE if figure.more_is_better else ratio <= 1 + TOLERANCE
        held &= good
        verdict = "held" if good else "WORSE" if samples[1][figure] else "MISSING"
        print(f"| {name} | {figure.name} | {before:.7g} | {after:.7g} | {ratio:.3f} | {verdict} |", flush=True)
    return held


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="the build to compare with, such as an earlier release's")
    parser.add_argument("after", type=Path)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), help="these benchmarks")
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=5, metavar="N", help="of each (default: 5)")
    options = parser.parse_args()
    print("| Benchmark | Figure | Before | After | Ratio | |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        setups = [Setup(build.resolve(), options.after.resolve() / "bin/fg_load", Path(scratch))
                  for build in (options.before, options.after)]
        try:
            held = [compare(name, setups, options.runs) for name in options.only]
        except FileNotFoundError as error:
            sys.exit(f"{error.filename} is missing: build it, or leave its benchmark out with --only")
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
