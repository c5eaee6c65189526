#!/usr/bin/python3
"""Measures `flockwire serve` beside a crowd in one place that only sends, which leaves the cores to the server.

Eight of the crowd listen, and so does a pair on the other side of the world. Prints a Markdown table of medians, with a
row for each size and each number of threads. What was sent comes from the server's own counter.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from forwarding import RELEASE, free_port, peak_mb, read_stats, running, serve_command

COLUMNS = {"Sent a second": ",.0f", "Cores": ".2f", "Peak MB": ".0f", "p99 ms": ".1f", "Nearest Hz": ".1f",
           "Longest gap s": ".1f", "Seen": ".0f", "Far pair Hz": ".1f", "Far pair p99 ms": ".1f"}
WARM_UP_S = 8


def measure(pilots: int, threads: int, options: argparse.Namespace) -> list[float]:
    port = free_port()

    def sent() -> tuple[float, float]:
        return read_stats(options.flockwire, port)["flightgear_forwarded_total"], time.monotonic()

    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "bench.toml")
        config.write_text(f"[flightgear]\nthreads = {threads}\nmax_pilots = 30000\n"
                          f"max_pilot_mbit_s = {options.pilot_mbit_s}\n")
        with (running(serve_command(options.flockwire, port, folder, "--config", str(config)), port, folder) as pid,
              subprocess.Popen([options.fg_load, "--port", str(port), "--pid", str(pid), "--pilots", str(pilots),
                                "--listeners", "8", "--apart", "2", "--warm-up", str(WARM_UP_S), "--seconds",
                                str(options.seconds)], stdout=subprocess.PIPE) as load):
            # Both readings fall inside the load's measured window.
            time.sleep(WARM_UP_S + 2)
            before = sent()
            time.sleep(options.seconds - 3)
            after = sent()
            result = json.loads(load.communicate()[0])
            memory_mb = peak_mb(pid)
    return [(after[0] - before[0]) / (after[1] - before[1]), result["server_cpu_s"] / result["seconds"], memory_mb,
            result["latency_p99_us"] / 1e3, result["nearest_hz"], result["longest_gap_s"], result["seen"],
            result["apart_hz"], result["apart_p99_us"] / 1e3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flockwire", type=Path, default=RELEASE / "flockwire")
    parser.add_argument("--fg-load", type=Path, default=RELEASE / "bin" / "fg_load")
    parser.add_argument("--pilots", type=int, nargs="+", default=[500, 1000, 2000, 4000, 10000])
    parser.add_argument("--threads", type=int, nargs="+", default=[1])
    parser.add_argument("--pilot-mbit-s", type=float, default=0, help="each pilot's budget")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=int, choices=range(5, 121), default=8, metavar="5..120")
    options = parser.parse_args()
    print("| Pilots | Threads |", " | ".join(COLUMNS), "|\n" + "|---" * (2 + len(COLUMNS)) + "|")
    for pilots in options.pilots:
        turns = [[measure(pilots, threads, options) for threads in options.threads] for _ in range(options.runs)]
        for threads, runs in zip(options.threads, zip(*turns)):
            medians = (format(statistics.median(values), form) for values, form in zip(zip(*runs), COLUMNS.values()))
            print(f"| {pilots} | {threads} |", " | ".join(medians), "|", flush=True)


if __name__ == "__main__":
    main()
