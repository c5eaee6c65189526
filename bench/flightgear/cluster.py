#!/usr/bin/python3
"""Measures what a cluster costs: the time that crossing it adds, and each server's traffic from NATS.

Servers and a nats-server run on loopback. Each server has a group of pilots at a place of its own, out of sight of the
others. Its traffic is measured again with one more pilot of the first server at each of several other places. Prints
Markdown. The exit status is 1 if crossing adds over 2 ms at the median, or the summary takes over 64 bytes a pilot.
"""

import argparse
import contextlib
import math
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from forwarding import RELEASE, cpu_s, free_port, read_stats, running, serve_command

MOST_ADDED_MS, MOST_SUMMARY_BYTES, SUMMARY_INTERVAL_S = 2, 64, 5
EARTH_M, SO_TIMESTAMPNS = 6.38e6, 35
SETTLE_S, MEASURE_S = 3, 2 * SUMMARY_INTERVAL_S


class Pilot:
    """It sends 500 bytes, stamped with the time of sending."""

    def __init__(self, stack: contextlib.ExitStack, callsign: str, port: int, longitude: float, listens: bool) -> None:
        self.port, self.listens = port, listens
        self.socket = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK))
        self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        place = EARTH_M * math.cos(longitude), EARTH_M * math.sin(longitude), 0
        body = struct.pack(">96s5d15fI4H260s", b"Aircraft/c172p/Models/c172p.xml", 0, 0.1, *place,
                           *[0] * 15, 0x1FACE002, 10, 2, 10100, 260, b"x" * 260)
        self.message = bytearray(struct.pack(">4s5I8s", b"FGFS", 0x10001, 7, 500, 100, 0, callsign.encode()) + body)

    def step(self, latencies_ms: dict[str, list[float]]) -> None:
        struct.pack_into(">d", self.message, 128, time.time() % 86400)
        self.socket.sendto(self.message, ("127.0.0.1", self.port))
        with contextlib.suppress(BlockingIOError):
            while self.listens:
                data, control, *_ = self.socket.recvmsg(1500, 64)
                seconds, nanoseconds = struct.unpack("qq", control[0][2])
                took_s = (seconds + nanoseconds / 1e9 - struct.unpack_from(">d", data, 128)[0]) % 86400
                latencies_ms[data[24:32].rstrip(b"\0").decode()].append(1e3 * took_s)


def fly(pilots: list[Pilot], seconds: int) -> dict[str, list[float]]:
    latencies_ms: dict[str, list[float]] = defaultdict(list)
    began = time.monotonic()
    for turn in range(10 * seconds * len(pilots)):
        time.sleep(max(0, began + turn / 10 / len(pilots) - time.monotonic()))
        pilots[turn % len(pilots)].step(latencies_ms)
    return latencies_ms


def start_server(stack: contextlib.ExitStack, flockwire: Path, url: str) -> tuple[int, int]:
    port, folder = free_port(), stack.enter_context(tempfile.TemporaryDirectory())
    return port, stack.enter_context(running(serve_command(flockwire, port, folder, "--cluster", url), port, folder))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flockwire", type=Path, default=RELEASE / "flockwire")
    parser.add_argument("--nats-server", default="/usr/sbin/nats-server")
    parser.add_argument("--servers", type=int, default=8, choices=range(2, 17), metavar="2..16")
    parser.add_argument("--group", type=int, default=10, help="pilots of each server")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        nats_port, store = free_port(), stack.enter_context(tempfile.TemporaryDirectory())
        nats = stack.enter_context(subprocess.Popen(
            [options.nats_server, "-a", "127.0.0.1", "-p", str(nats_port), "-js", "-sd", store],
            stderr=subprocess.DEVNULL))
        stack.callback(nats.kill)
        url = f"nats://127.0.0.1:{nats_port}"
        servers = [start_server(stack, options.flockwire, url) for _ in range(options.servers)]
        ports, places = [port for port, _ in servers], [math.tau * n / options.servers for n in range(options.servers)]
        pilots = [Pilot(stack, f"S{n}-{member}", ports[n], places[n], listens=(n, member) == (1, 0))
                  for n in range(options.servers) for member in range(options.group)]

        print("| Other servers' pilots in view | Full rate from NATS, kB/s | Summary, bytes a pilot in 5 s "
              "| That server's cores | NATS's cores |\n" + "|---" * 5 + "|")
        summaries, visited = [], 0
        for places_in_view in sorted({0, 1, options.servers // 2, options.servers - 1}):
            pilots += [Pilot(stack, f"V{n}", ports[0], places[n], listens=False)
                       for n in range(visited + 1, places_in_view + 1)]
            visited = places_in_view
            fly(pilots, SETTLE_S)
            before, before_s = read_stats(options.flockwire, ports[0]), (cpu_s(servers[0][1]), cpu_s(nats.pid))
            latencies_ms = fly(pilots, MEASURE_S)
            after = read_stats(options.flockwire, ports[0])
            full_rate, summary = ((after[name] - before[name]) / MEASURE_S for name in (
                "cluster_received_bytes_total kind=full_rate", "cluster_received_bytes_total kind=summary"))
            summaries.append(summary * SUMMARY_INTERVAL_S / (options.group * (options.servers - 1)))
            print(f"| {places_in_view * options.group} | {full_rate / 1e3:.0f} | {summaries[-1]:.0f} "
                  f"| {(cpu_s(servers[0][1]) - before_s[0]) / MEASURE_S:.3f} "
                  f"| {(cpu_s(nats.pid) - before_s[1]) / MEASURE_S:.3f} |", flush=True)
    local_ms, across_ms = (statistics.median(latencies_ms[callsign]) for callsign in ("S1-1", "V1"))
    print(f"\nMedian latency: {local_ms:.2f} ms on one server, and {across_ms:.2f} ms across the cluster.")
    return int(across_ms - local_ms > MOST_ADDED_MS or max(summaries) > MOST_SUMMARY_BYTES)


if __name__ == "__main__":
    sys.exit(main())
