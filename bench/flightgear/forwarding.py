#!/usr/bin/python3
"""Measures `flockwire serve`, and optionally fgms, under the same loads on loopback.

Prints a Markdown table of the median run by p99 latency. The exit status is 1 if flockwire misses a target.
"""

import argparse
import contextlib
import json
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RELEASE = Path(__file__).resolve().parents[2] / "build" / "release"
LEAST_DELIVERED = 0.999
MOST_PADDING = 0.10
MOST_MEMORY_MB = 64


@dataclass(frozen=True)
class Load:
    title: str
    arguments: str
    most_p99_ms: float


LOADS = {
    "idle": Load("50 in one place", "--pilots 50", 1.5),
    "crowd": Load("300 in one place", "--pilots 300", 25),
    "mixed": Load("225 in one place, 400 to 900 bytes", "--pilots 225 --size 400 --size-spread 500", 25),
    "world": Load("4000 over the world", "--pilots 4000 --layout world", 25),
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
    faults: int
    generator_kept_up: bool

    def meets(self, load: Load) -> bool:
        return (self.delivered >= LEAST_DELIVERED and self.p99_ms <= load.most_p99_ms and self.faults == 0
                and self.padding <= MOST_PADDING and self.memory_mb < MOST_MEMORY_MB and self.generator_kept_up)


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
    return [str(options.flockwire.resolve()), "serve", *config, "--bind", "127.0.0.1", "--port", str(port),
            "--state-dir", folder]


def padding_share(flockwire: Path, port: int) -> float:
    lines = subprocess.check_output([flockwire, "admin", "--port", str(port), "stats", "--format", "jsonl"], text=True)
    stats = {row["name"]: float(row["value"]) for row in map(json.loads, lines.splitlines())}
    return stats["flightgear_padding_bytes_total"] / max(1, stats["flightgear_forwarded_bytes_total"])


def measure(server: str, load: Load, options: argparse.Namespace) -> Figures:
    port = free_port()
    with (tempfile.TemporaryDirectory() as folder,
          running(server_command(server, options, port, folder), port, folder) as pid):
        result = json.loads(subprocess.check_output(
            [options.fg_load, "--port", str(port), "--pid", str(pid), "--seconds", str(options.seconds),
             *load.arguments.split()]))
        peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
        padding = padding_share(options.flockwire, port) if server == "flockwire" else 0
    if options.verbose:
        print(server, json.dumps(result), file=sys.stderr)
    return Figures(
        delivered=result["delivered"] / result["expected"], p50_ms=result["latency_p50_us"] / 1e3,
        p99_ms=result["latency_p99_us"] / 1e3, cores=result["server_cpu_s"] / result["seconds"],
        ns_per_delivery=result["cpu_ns_per_delivered"], memory_mb=int(peak_kb) * 1024 / 1e6, padding=padding,
        faults=result["invalid"] + result["unexpected"],
        generator_kept_up=result["client_drops"] == 0 and result["sent"] == result["planned"]
        and result["seconds"] < 1.05 * options.seconds)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flockwire", type=Path, default=RELEASE / "flockwire")
    parser.add_argument("--fg-load", type=Path, default=RELEASE / "bin" / "fg_load")
    parser.add_argument("--fgms", type=Path, help="an fgms program to measure as well")
    parser.add_argument("--config", type=Path, help="a configuration for flockwire")
    parser.add_argument("--load", choices=LOADS, action="append", help="only these loads")
    parser.add_argument("--custom", metavar="ARGUMENTS", action="append", help="a load of your own, for fg_load")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--verbose", action="store_true", help="also print what fg_load said")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    loads = [LOADS[name] for name in options.load or ([] if options.custom else LOADS)]
    loads += [Load(arguments, arguments, 25) for arguments in options.custom or []]
    missed = False
    print("| Pilots | Server | Delivered | p50 ms | p99 ms | Cores | ns per delivery | Peak MB | Padding | Target |")
    print("|---" * 10 + "|")
    for load in loads:
        for server in ["flockwire", "fgms"] if options.fgms else ["flockwire"]:
            runs = sorted((measure(server, load, options) for _ in range(options.runs)), key=lambda run: run.p99_ms)
            run = runs[len(runs) // 2]
            missed |= server == "flockwire" and not run.meets(load)
            verdict = "met" if run.meets(load) else "missed" if run.generator_kept_up else "generator too slow"
            print(f"| {load.title} | {server} | {run.delivered:.2%} | {run.p50_ms:.2f} | {run.p99_ms:.2f} "
                  f"| {run.cores:.2f} | {run.ns_per_delivery:.0f} | {run.memory_mb:.0f} | {run.padding:.1%} "
                  f"| {verdict} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
