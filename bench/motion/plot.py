#!/usr/bin/python3
"""Draw the position error over time of `flockwire track`, beside the score's baseline.

    plot.py PATH/TO/flockwire OUTPUT.png

Needs Debian's python3-matplotlib and python3-scipy.
"""
import argparse
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("output")
    args = parser.parse_args()
    flight = score.Flight(Path(__file__).parent / "flights" / "formation.csv.gz")
    network = score.NETWORKS["internet"]
    packets = score.transmit(flight, network, np.random.default_rng(1), np.zeros(3))
    with tempfile.TemporaryDirectory() as scratch:
        capture = Path(scratch) / "flight.pcap"
        score.write_capture(capture, packets)
        rows = score.run_track(args.program, capture, network.delay)
    rows = rows[(rows[:, 0] > score.SETTLE_SECONDS) & (rows[:, 0] < flight.time[-1] - 1)]
    times = rows[:, 0]

    figure, axes = plt.subplots(figsize=(9, 3), layout="constrained")
    baseline = score.linear_baseline(packets, times)[0]
    for name, colour, shown in [("FlightGear's kind of prediction, given perfect clocks", "#f0923c", baseline),
                                ("flockwire", "#13795b", rows[:, 1:4])]:
        error = shown - flight.position_at(times)
        axes.plot(times, np.linalg.norm(error, axis=1), color=colour, linewidth=0.7,
                  label=f"{name}: {score.rms(error) * 100:.1f} cm RMS")
    axes.set(xlabel="Seconds of an F-16's flight, over 60 ms of delay, 6 ms of jitter and 1% loss",
             ylabel="Error, m", xlim=(times[0], times[-1]), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    for line in axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=2, frameon=False).get_lines():
        line.set_linewidth(3)
    figure.savefig(args.output, dpi=110)


if __name__ == "__main__":
    main()
