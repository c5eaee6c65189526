#!/usr/bin/python3
"""Score `flockwire track` and the stock receiver on XPMP2 captures, with datagrams dropped and delayed.

The error is the distance between what is drawn in a frame and where the aircraft truly is at that instant, so it
includes the prediction between updates. Both receivers get the same datagrams and are scored on the same frames. The
stock receiver runs only inside X-Plane, so it is a model here: see stock_paths().
"""

import argparse
import bisect
import csv
import json
import math
import random
import statistics
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

Point = tuple[float, ...]
Track = tuple[list[float], list[Point]]
Packet = tuple[float, bytes]
# The times at which an aircraft's records arrived, and the position and velocity that each gave it.
Updates = tuple[list[float], list[tuple[Point, Point]]]

DEGREES_PER_STEP, FEET_PER_STEP, METRES_PER_FOOT = 1e-8, 0.01, 0.3048
LONGEST_STOCK_EXTRAPOLATION_S = 1.0

JITTERS: dict[str, Callable[[random.Random], float]] = {
    "none": lambda rng: 0.0,
    "exponential, mean 5 ms": lambda rng: rng.expovariate(200),
    "even, 0 to 5 ms": lambda rng: rng.uniform(0, 0.005),
    "even, 0 to 10 ms": lambda rng: rng.uniform(0, 0.010),
    "half-normal, sigma 5 ms": lambda rng: abs(rng.gauss(0, 0.005)),
}


def to_ecef(lat_deg: float, lon_deg: float, alt_m: float) -> Point:
    eccentricity_squared = 6.69437999014e-3
    lat, lon = math.radians(lat_deg), math.radians(lon_deg)
    normal = 6378137 / math.sqrt(1 - eccentricity_squared * math.sin(lat) ** 2)
    across = (normal + alt_m) * math.cos(lat)
    return across * math.cos(lon), across * math.sin(lon), (normal * (1 - eccentricity_squared) + alt_m) * math.sin(lat)


def read_truth(capture: Path) -> list[Track]:
    tracks: dict[tuple[Path, str], Track] = {}
    for file in capture.parent.glob(capture.stem + ".*truth.csv"):
        for row in csv.DictReader(file.read_text().splitlines()):
            if row["lat"]:
                times, points = tracks.setdefault((file, row["id"]), ([], []))
                times.append(float(row["unix_time"]))
                points.append(to_ecef(float(row["lat"]), float(row["lon"]), float(row["alt_ft"]) * METRES_PER_FOOT))
    return list(tracks.values())


def position_at(track: Track, time: float) -> Point | None:
    """Nothing outside the track, or where the sender stood still for over a second."""
    times, points = track
    after = bisect.bisect(times, time)
    if not 0 < after < len(times) or times[after] - times[after - 1] > 1:
        return None
    share = (time - times[after - 1]) / (times[after] - times[after - 1])
    return tuple(a + (b - a) * share for a, b in zip(points[after - 1], points[after]))


def read_datagrams(pcap: bytes) -> list[list[Packet]]:
    """The Ethernet frames of a little-endian pcap file, with the IPv4 fragments of one datagram together."""
    datagrams: list[list[Packet]] = []
    at = 24
    while at < len(pcap):
        seconds, microseconds, size = struct.unpack_from("<3I", pcap, at)
        frame = pcap[at + 16:at + 16 + size]
        at += 16 + size
        if frame[12:14] != b"\x08\x00" or int.from_bytes(frame[20:22], "big") & 0x1FFF == 0:
            datagrams.append([])
        datagrams[-1].append((seconds + microseconds / 1e6, frame))
    return datagrams


def impair(pcap: bytes, loss: float, jitter: str, rng: random.Random) -> bytes:
    packets: list[Packet] = []
    for datagram in read_datagrams(pcap):
        delay = JITTERS[jitter](rng)
        if rng.random() >= loss:
            packets += [(time + delay, frame) for time, frame in datagram]
    packets.sort(key=lambda packet: packet[0])
    return pcap[:24] + b"".join(
        struct.pack("<4I", *divmod(round(time * 1e6), 10**6), len(frame), len(frame)) + frame for time, frame in packets
    )


def nearest_track(truth: list[Track], time: float, point: Point) -> int:
    """Aircraft are paired with their tracks by their first position, since clashing ids are renumbered."""
    return min(range(len(truth)), key=lambda i: math.dist(position_at(truth[i], time) or truth[i][1][-1], point))


def stock_paths(program: str, pcap: bytes, truth: list[Track]) -> dict[int, Updates]:
    """What the stock receiver holds after each record, by track.

    It sums the differences, and takes its velocity from the last two positions. The model is kinder than the real one,
    which ignores a sender until its settings have come and removes an aircraft for good after a gap of a second.
    """
    decoded = subprocess.run([program, "decode", "-", "--format", "jsonl"], input=pcap, capture_output=True, check=True)
    places: dict[tuple[str, int], Point] = {}
    paired: dict[tuple[str, int], int] = {}
    paths: dict[int, Updates] = {}
    for message in map(json.loads, decoded.stdout.splitlines()):
        for record in message.get("records", []):
            key = (message["src"], record["id"])
            if message["type"] == "details":
                places[key] = (record["lat"], record["lon"], record["alt_ft"])
            elif message["type"] == "position" and key in places:
                lat, lon, alt_ft = places[key]
                places[key] = (lat + record["dlat"] * DEGREES_PER_STEP, lon + record["dlon"] * DEGREES_PER_STEP,
                               alt_ft + record["dalt"] * FEET_PER_STEP)
            else:
                continue
            lat, lon, alt_ft = places[key]
            point = to_ecef(lat, lon, alt_ft * METRES_PER_FOOT)
            if key not in paired:
                paired[key] = nearest_track(truth, message["capture_time"], point)
            times, states = paths.setdefault(paired[key], ([], []))
            before = states[-1][0] if states else point
            velocity = tuple((b - a) / (record["dtime"] or math.inf) for a, b in zip(before, point))
            times.append(message["capture_time"])
            states.append((point, velocity))
    return paths


def stock_position_at(updates: Updates, time: float) -> Point:
    times, states = updates
    latest = max(bisect.bisect(times, time) - 1, 0)
    elapsed = min(time - times[latest], LONGEST_STOCK_EXTRAPOLATION_S)
    return tuple(place + speed * elapsed for place, speed in zip(*states[latest]))


def errors(program: str, pcap: bytes, truth: list[Track], moving_only: bool) -> dict[str, list[float]]:
    """The error of each receiver in every row that `flockwire track` prints."""
    shown = subprocess.run([program, "track", "-", "--rate", "20"], input=pcap, capture_output=True, check=True)
    stock = stock_paths(program, pcap, truth)
    paired: dict[str, int] = {}
    found: dict[str, list[float]] = {"flockwire": [], "stock": []}
    for row in csv.DictReader(shown.stdout.decode().splitlines()):
        time, point = float(row["time"]), (float(row["x"]), float(row["y"]), float(row["z"]))
        if row["id"] not in paired:
            paired[row["id"]] = nearest_track(truth, time, point)
        number = paired[row["id"]]
        track = truth[number]
        parked = track[1][0] == track[1][1]
        if not (moving_only and parked) and (expected := position_at(track, time)) is not None:
            found["flockwire"].append(math.dist(expected, point))
            found["stock"].append(math.dist(expected, stock_position_at(stock[number], time)))
    return found


def summary(runs: list[list[float]]) -> str:
    every = sorted(error for run in runs for error in run)
    means = [statistics.fmean(run) for run in runs if run]
    return (f"{statistics.fmean(every):8.3f}{every[len(every) * 95 // 100]:8.3f}"
            f"{statistics.median(means):12.3f}{max(means):11.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("captures", nargs="+", type=Path, help="each NAME.pcap needs NAME.truth.csv beside it")
    parser.add_argument("--loss", type=float, default=0.05)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--moving-only", action="store_true", help="leave out the aircraft that start parked")
    parser.add_argument("--all-jitters", action="store_true", help="try other shapes of jitter too")
    arguments = parser.parse_args()
    jitters = list(JITTERS) if arguments.all_jitters else list(JITTERS)[:2]
    print(f"{'capture':15}{'loss':6}{'jitter':25}{'receiver':10}"
          f"{'mean m':>8}{'p95 m':>8}{'median run':>12}{'worst run':>11}")
    for capture in arguments.captures:
        pcap, truth, rng = capture.read_bytes(), read_truth(capture), random.Random(arguments.seed)
        for loss, jitter in [(0.0, "none")] + [(arguments.loss, name) for name in jitters]:
            count = arguments.runs if loss else 1
            impaired = (impair(pcap, loss, jitter, rng) for _ in range(count))
            runs = [errors(arguments.program, one, truth, arguments.moving_only) for one in impaired]
            for receiver in runs[0]:
                print(f"{capture.stem:15}{loss:<6.0%}{jitter:25}{receiver:10}"
                      f"{summary([run[receiver] for run in runs])}")


if __name__ == "__main__":
    main()
