#!/usr/bin/python3
"""Measures what `flockwire serve --present` costs for formations that are out of each other's range.

Each pilot has a socket of its own, flies a turn, and sends a real c172p's properties at 10 Hz from uneven frames.
Prints one JSON line. The exit status is 1 if the server takes more than --most-cores, or leaves an aircraft out.
"""

import argparse
import contextlib
import json
import math
import random
import socket
import struct
import sys
import tempfile
import time
from pathlib import Path

from forwarding import RELEASE, cpu_s, free_port, peak_mb, read_stats, running, serve_command

CAPTURE = Path(__file__).resolve().parents[2] / "tests/data/flightgear/c172p-v2.pcap"
SPEED_MPS, TURN_RADPS, EARTH_M = 200, 0.1, 6.38e6
POSITION_BYTES = 232
SETTLE_S = 6


def real_properties() -> bytes:
    """Those of the capture's last message, with the one by which FlightGear 2024.1 is known."""
    data = CAPTURE.read_bytes()
    start = data.rindex(b"FGFS")
    length = int.from_bytes(data[start + 12:start + 16], "big")
    return data[start + POSITION_BYTES:start + length] + struct.pack(">HH", 13003, 0)


def message(formation: int, place: int, now: float, properties: bytes) -> bytes:
    # Frames of uneven length start at any step of the simulator's clock.
    stamp = math.floor((now - random.uniform(0, 0.002)) * 120) / 120
    heading = math.remainder(TURN_RADPS * stamp, math.tau)
    radius_m, longitude = SPEED_MPS / TURN_RADPS, 0.2 * formation
    position = (EARTH_M * math.cos(longitude) + radius_m * math.sin(heading),
                EARTH_M * math.sin(longitude) - radius_m * math.cos(heading), 15.0 * place)
    body = struct.pack(">96s5d15fI", b"Aircraft/c172p/Models/c172p.xml", stamp % 86400, 0.1, *position, 0, 0, heading,
                       SPEED_MPS, 0, 0, 0, 0, TURN_RADPS, *[0] * 6, 0x1FACE002) + properties
    # The ailerons, which follow the protocol's version, are never still.
    body = body[:206] + struct.pack(">h", int(8000 * math.sin(stamp))) + body[208:]
    return struct.pack(">4s5I8s", b"FGFS", 0x10001, 7, 32 + len(body), 100, 0, f"F{formation}-{place}".encode()) + body


def fly(pilots: list[socket.socket], size: int, port: int, seconds: int) -> int:
    """Returns the number of datagrams that the pilots got."""
    properties, received, start = real_properties(), 0, time.time()
    turns = sorted(((tick + n / len(pilots)) / 10 + random.uniform(0, 0.023), n)
                   for tick in range(10 * seconds) for n in range(len(pilots)))
    for offset_s, n in turns:
        time.sleep(max(0, start + offset_s - time.time()))
        pilots[n].sendto(message(n // size, n % size, time.time(), properties), ("127.0.0.1", port))
        with contextlib.suppress(BlockingIOError):
            while pilots[n].recv(2000):
                received += 1
    return received


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flockwire", type=Path, default=RELEASE / "flockwire")
    parser.add_argument("--present", default="nearby")
    parser.add_argument("--formations", type=int, default=25, choices=range(1, 31), metavar="1..30")
    parser.add_argument("--size", type=int, default=8)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--most-cores", type=float, default=0.25)
    options = parser.parse_args()
    random.seed(1)
    port = free_port()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        pid = stack.enter_context(running(serve_command(options.flockwire, port, folder, "--present", options.present),
                                          port, folder))
        pilots = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK))
                  for _ in range(options.formations * options.size)]
        fly(pilots, options.size, port, SETTLE_S)
        before_s, start = cpu_s(pid), time.monotonic()
        received = fly(pilots, options.size, port, options.seconds)
        elapsed_s = time.monotonic() - start
        cores = (cpu_s(pid) - before_s) / elapsed_s
        in_present = read_stats(options.flockwire, port).get("flightgear_present_aircraft", 0)
        memory_mb = peak_mb(pid)
    pairs = len(pilots) * (options.size - 1)
    print(json.dumps({"cores": round(cores, 3), "pairs": pairs, "in_present": in_present, "peak_mb": int(memory_mb),
                      "rate_hz": round(received / pairs / elapsed_s, 1)}))
    return int(cores > options.most_cores or (options.present != "off" and in_present < pairs))


if __name__ == "__main__":
    sys.exit(main())
