#!/usr/bin/python3
"""Measures `flockwire serve`, and optionally fgms and an earlier release, under the same loads on loopback.

The servers take turns. Prints a Markdown table of each one's medians. The exit status is 1 if flockwire misses a
target.
"""

import argparse
import contextlib
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

RELEASE = Path(__file__).resolve().parents[2] / "build" / "release"
LEAST_DELIVERED = 0.999
# For a run that sheds.
LEAST_NEAREST_HZ, LONGEST_GAP_S = 9.5, 3
# Of a load that fits the machine, this much must be delivered even so.
LEAST_DELIVERED_WHILE_SHEDDING = 0.88
MOST_PADDING = 0.10
MOST_MEMORY_MB = 64


@dataclass(frozen=True)
class Load:
    title: str
    arguments: str
    most_p99_ms: float
    # If so, no server can deliver everything.
    overloads: bool = False


LOADS = {
    "idle": Load("50 in one place", "--pilots 50", 1.5),
    "crowd": Load("300 in one place", "--pilots 300", 25),
    "mixed": Load("225 in one place, 400 to 900 bytes", "--pilots 225 --size 400 --size-spread 500", 25),
    "world": Load("4000 over the world", "--pilots 4000 --layout world", 25),
    "crowd-400": Load("400 in one place", "--pilots 400 --warm-up 4", 25, overloads=True),
    "crowd-500": Load("500 in one place", "--pilots 500 --warm-up 4", 25, overloads=True),
}


@dataclass(frozen=True)
class Figures:
    delivered: float
    p50_ms: float
    p99_ms: float
    cores: float
    ns_per_delivery: float
    memory_mb: float
    padding: float
    nearest_hz: float
    longest_gap_s: float
    faults: float
    generator_kept_up: float

    def meets(self, load: Load) -> bool:
        sheds_well = self.nearest_hz >= LEAST_NEAREST_HZ and self.longest_gap_s <= LONGEST_GAP_S
        delivers = load.overloads or self.delivered >= LEAST_DELIVERED_WHILE_SHEDDING
        return ((self.delivered >= LEAST_DELIVERED or (sheds_well and delivers)) and self.p99_ms <= load.most_p99_ms
                and self.faults == 0 and self.padding <= MOST_PADDING and self.memory_mb < MOST_MEMORY_MB
                and self.generator_kept_up == 1)


def free_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for_pong(port: int) -> None:
    ping = b"FGFS" + b"".join(word.to_bytes(4, "big") for word in (0x10001, 9, 32)) + bytes(16)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.settimeout(0.1)
        for _ in range(100):
            probe.sendto(ping, ("127.0.0.1", port))
            with contextlib.suppress(TimeoutError):
                probe.recv(100)
                return
    sys.exit("the server does not answer")


@contextlib.contextmanager
def running(command: list[str], port: int, folder: str) -> Iterator[int]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet) as server:
        try:
            wait_for_pong(port)
            yield server.pid
        finally:
            server.kill()


def server_command(server: str, options: argparse.Namespace, port: int, folder: str) -> list[str]:
    if server == "fgms":
        Path(folder, "fgms.conf").write_text(
            f"server.name = bench\nserver.address = 127.0.0.1\nserver.port = {port}\n"
            "server.admin_cli = false\nserver.daemon = false\n")
        return [str(options.fgms.resolve()), "-c", "fgms.conf"]
    config = ["--config", str(options.config.resolve())] if options.config else []
    return serve_command(options.earlier if server == "earlier" else options.flockwire, port, folder, *config)


def serve_command(flockwire: Path, port: int, folder: str, *arguments: str) -> list[str]:
    return [str(flockwire.resolve()), "serve", *arguments, "--bind", "127.0.0.1", "--port", str(port),
            "--state-dir", folder]


def read_stats(flockwire: Path, port: int) -> dict[str, float]:
    """By name, with any labels after a space."""
    lines = subprocess.check_output([flockwire, "admin", "--port", str(port), "stats", "--format", "jsonl"], text=True)
    return {f"{row['name']} {row['labels']}".strip(): float(row["value"])
            for row in map(json.loads, lines.splitlines())}


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mb(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def padding_share(flockwire: Path, port: int) -> float:
    stats = read_stats(flockwire, port)
    return stats["flightgear_padding_bytes_total"] / max(1, stats["flightgear_forwarded_bytes_total"])


def measure(server: str, load: Load, options: argparse.Namespace) -> Figures:
    port = free_port()
    with (tempfile.TemporaryDirectory() as folder,
          running(server_command(server, options, port, folder), port, folder) as pid):
        result = json.loads(subprocess.check_output(
            [options.fg_load, "--port", str(port), "--pid", str(pid), "--seconds", str(options.seconds),
             *load.arguments.split()]))
        memory_mb = peak_mb(pid)
        padding = padding_share(options.flockwire, port) if server != "fgms" else 0
    if options.verbose:
        print(server, json.dumps(result), file=sys.stderr)
    return Figures(
        delivered=result["delivered"] / result["expected"], p50_ms=result["latency_p50_us"] / 1e3,
        p99_ms=result["latency_p99_us"] / 1e3, cores=result["server_cpu_s"] / result["seconds"],
        ns_per_delivery=result["cpu_ns_per_delivered"], memory_mb=memory_mb, padding=padding,
        nearest_hz=result["nearest_hz"], longest_gap_s=result["longest_gap_s"],
        faults=result["invalid"] + result["unexpected"],
        generator_kept_up=result["client_drops"] == 0 and result["sent"] == result["planned"]
        and result["seconds"] < 1.05 * options.seconds)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flockwire", type=Path, default=RELEASE / "flockwire")
    parser.add_argument("--fg-load", type=Path, default=RELEASE / "bin" / "fg_load")
    parser.add_argument("--fgms", type=Path, help="an fgms program to measure as well")
    parser.add_argument("--earlier", type=Path, help="the program of an earlier release, to measure as well")
    parser.add_argument("--config", type=Path, help="a configuration for flockwire")
    parser.add_argument("--load", choices=LOADS, action="append", help="only these loads")
    parser.add_argument("--custom", metavar="ARGUMENTS", action="append", help="a load of your own, for fg_load")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--verbose", action="store_true", help="also print what fg_load said")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    loads = [LOADS[name] for name in options.load or ([] if options.custom else LOADS)]
    loads += [Load(arguments, arguments, 25) for arguments in options.custom or []]
    missed = False
    servers = ["flockwire", *(name for name in ("earlier", "fgms") if getattr(options, name))]
    print("| Pilots | Server | Delivered | p50 ms | p99 ms | Cores | ns per delivery | Peak MB | Padding | Nearest Hz "
          "| Longest gap s | Target |\n" + "|---" * 12 + "|")
    for load in loads:
        turns = [[astuple(measure(server, load, options)) for server in servers] for _ in range(options.runs)]
        for server, runs in zip(servers, zip(*turns)):
            run = Figures(*(float(statistics.median(values)) for values in zip(*runs)))
            missed |= server == "flockwire" and not run.meets(load)
            verdict = "met" if run.meets(load) else "missed" if run.generator_kept_up else "generator too slow"
            print(f"| {load.title} | {server} | {run.delivered:.2%} | {run.p50_ms:.2f} | {run.p99_ms:.2f} "
                  f"| {run.cores:.2f} | {run.ns_per_delivery:.0f} | {run.memory_mb:.0f} | {run.padding:.1%} "
                  f"| {run.nearest_hz:.1f} | {run.longest_gap_s:.1f} | {verdict} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
