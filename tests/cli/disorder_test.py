"""track, summary and replay on captures that overlap, or whose times are wrong."""

import csv
import json
import random
import tempfile
import unittest
from pathlib import Path

import pcap
from program import DATA, main, run, udp_socket

FLIGHT = pcap.straight_flight(b"A", 20)
DAY = 86400


def moved(flight, by, first=0, end=None):
    """The flight, with the times of some messages changed."""
    end = len(flight) if end is None else end
    return [(time + by * (first <= n < end), *rest) for n, (time, *rest) in enumerate(flight)]


class Disorder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, *captures):
        paths = [self.folder / f"{n}.pcap" for n in range(len(captures))]
        for path, messages in zip(paths, captures):
            frames = [(time, pcap.ethernet(pcap.ipv4(pcap.udp(*rest)))) for time, *rest in messages]
            path.write_bytes(pcap.classic(frames))
        return paths

    def assert_whole(self, captures, warning, callsigns="A"):
        """Each aircraft has all its frames, each in the right place, and all its messages are counted once."""
        paths = self.save(*captures)
        done = run("track", *paths)
        self.assertIn(warning, done.stderr)
        self.assertEqual(done.stderr.count("\n"), 1 if warning else 0, done.stderr)
        for callsign in callsigns:
            rows = [row for row in csv.DictReader(done.stdout.splitlines()) if row["id"] == callsign]
            self.assertAlmostEqual(len(rows), len(FLIGHT), delta=1)
            for before, row in zip(rows[50:], rows[51:]):
                self.assertAlmostEqual(float(row["y"]) - float(before["y"]), 20, delta=2)
        listed = [json.loads(line) for line in run("summary", *paths, "--format", "jsonl").stdout.splitlines()]
        self.assertEqual(sorted((one["id"], one["updates"], one["loss"]) for one in listed),
                         [(callsign, len(FLIGHT), 0) for callsign in callsigns])
        for one in listed:
            self.assertAlmostEqual(one["last_time"] - one["first_time"], 19.9, delta=0.11)

    def test_files_that_overlap_are_merged(self):
        other = moved(pcap.straight_flight(b"B", 20), 0.03)
        self.assert_whole([other, FLIGHT], "", "AB")
        self.assert_whole([moved(FLIGHT, DAY, 0, 1), other], "0.pcap: packet 1 has a time far from", "AB")
        self.assert_whole([FLIGHT, moved(other, -3600, 70)], "1.pcap: the capture's clock goes back", "AB")

    def test_a_stream_is_merged_with_a_file(self):
        first, second = self.save(FLIGHT, pcap.straight_flight(b"B", 20))
        piped = run("track", first, "-", input=second.read_bytes(), text=False).stdout.decode()
        self.assertEqual((piped.count(",A,"), piped.count(",B,")), (200, 200))

    def test_what_two_files_both_hold_counts_once(self):
        self.assert_whole([FLIGHT[:130], FLIGHT[70:]], "")
        self.assert_whole([FLIGHT[:130], moved(FLIGHT[70:], 0.004)], "")
        self.assert_whole([FLIGHT, FLIGHT], "")

    def test_two_flights_under_one_callsign_give_a_warning(self):
        elsewhere = [(time, pcap.position(b"A", 300.05 + time, (0, 6.4e6, 0))) for time, _ in FLIGHT]
        for other in (pcap.straight_flight(b"A", 20, clock=900), elsewhere):
            self.assertIn("two senders use the callsign 'A'", run("track", *self.save(FLIGHT, other)).stderr)

    def test_wild_times_are_mended(self):
        for by in (DAY, 600, 8, -8, -DAY, -pcap.EPOCH):
            for first, end in ((1, 2), (77, 78), (77, 82), (198, 199)):
                with self.subTest(by=by, first=first, end=end):
                    self.assert_whole([moved(FLIGHT, by, first, end)], f"packet {first + 1} has a time far from")

    def test_the_first_and_the_last_time_may_be_wild(self):
        for by in (DAY, -DAY):
            for first in (0, 199):
                with self.subTest(by=by, first=first):
                    self.assert_whole([moved(FLIGHT, by, first, first + 1)], f"packet {first + 1} has a time far from")

    def test_a_clock_that_is_set_back_is_carried_on(self):
        for by in (1.6, 5, 3600):
            with self.subTest(by):
                self.assert_whole([moved(FLIGHT, -by, 90)], f"goes back {by - 0.1:.1f} s at packet 91")
        self.assert_whole([moved(FLIGHT, -3600, 60, 140)], "goes back")
        rotated = moved(FLIGHT, -3, 60)
        self.assert_whole([rotated[150:], rotated[:150]], "goes back")

    def test_a_clock_that_is_set_back_near_the_end_of_a_file_is_carried_on(self):
        for by in (1.6, 5, 3600):
            for step in (60, 95, 99, 100, 101, 105):
                with self.subTest(by=by, step=step):
                    flight = moved(FLIGHT, -by, step)
                    paths = self.save(flight[140:], flight[:100], flight[100:140])
                    done = run("summary", *paths, "--format", "jsonl")
                    self.assertRegex(done.stderr, "goes back|has a time far from")
                    found = json.loads(done.stdout)
                    self.assertEqual((found["updates"], found["loss"]), (len(FLIGHT), 0))
                    self.assertAlmostEqual(found["last_time"] - found["first_time"], 19.9, delta=0.11)
        for by, warning in ((0.6, ""), (5, "1.pcap: the capture's clock goes back 4.9 s at packet 1,")):
            with self.subTest(by):
                flight = moved(FLIGHT, -by, 100)
                done = run("summary", *self.save(flight[:100], flight[100:]), "--format", "jsonl")
                self.assertEqual(json.loads(done.stdout)["updates"], len(FLIGHT))
                self.assertIn(warning, done.stderr)
        self.assert_whole([flight[:100], flight[100:]], "goes back")

    def test_overlapping_files_whose_clocks_disagree_give_a_warning(self):
        done = run("track", *self.save(FLIGHT[:130], moved(FLIGHT[70:], -3)))
        self.assertIn("clocks disagree, so messages of 'A'", done.stderr)

    def test_a_pause_is_kept_and_a_long_one_is_named(self):
        for pause, warning in ((600, ""), (DAY, "pauses for 86400 s before packet 101")):
            done = run("summary", *self.save(moved(FLIGHT, pause, 100)), "--format", "jsonl")
            found = json.loads(done.stdout)
            self.assertAlmostEqual(found["last_time"] - found["first_time"], pause + 19.9, delta=1e-3)
            self.assertIn(warning, done.stderr)
            self.assertEqual(bool(done.stderr), bool(warning))

    def test_decode_shows_the_times_as_recorded(self):
        wild = moved(FLIGHT, DAY, 5, 6)
        lines = run("decode", *self.save(wild), "--format", "jsonl").stdout.splitlines()
        self.assertEqual([round(json.loads(line)["capture_time"] - pcap.EPOCH, 3) for line in lines],
                         [round(time, 3) for time, _ in wild])

    def test_replay_sends_every_message(self):
        rng = random.Random(1)
        cases = {
            "wild": [moved(FLIGHT, DAY, 50, 51)],
            "set back": [moved(FLIGHT, -3600, 50)],
            "set back near the end of a part": [moved(FLIGHT, -5, 90)[:100], moved(FLIGHT, -5, 90)[100:]],
            "set back between parts": [FLIGHT[:100], moved(FLIGHT[100:], -5)],
            "overlapping parts": [FLIGHT[:130], FLIGHT[70:]],
            "slightly out of order": [moved([(time + rng.uniform(0, 0.3), data) for time, data in FLIGHT], 0.5, 0, 1)],
        }
        for name, captures in cases.items():
            with self.subTest(name), udp_socket() as sock:
                to = f"127.0.0.1:{sock.getsockname()[1]}"
                done = run("replay", *self.save(*captures), "--in-sequence", "--speed", 200, "--to", to)
                self.assertIn("sent 200 datagrams", done.stderr)

    def test_a_real_xpmp2_capture_whose_clock_is_set_back(self):
        original = DATA / "xpmp2/basic.pcap"
        start = pcap.read(original)[0][0]
        messages = [(time - start, data, 49788, 49788) for time, data in pcap.read(original)]
        whole = run("track", *self.save(messages)).stdout.count("\n")
        self.assertGreater(whole, 2000)
        mended = run("track", *self.save(moved(messages, -3600, 300))).stdout.count("\n")
        self.assertAlmostEqual(mended, whole, delta=20)

        # It has no stamps, so only a step within a file can be told from two files that overlap.
        stepped = moved(messages, -5, 300)
        self.assertAlmostEqual(run("track", *self.save(stepped[:310], stepped[310:])).stdout.count("\n"), whole,
                               delta=20)
        self.assertIn("hold one xpmp2 flow at the same times",
                      run("track", *self.save(stepped[:300], stepped[300:])).stderr)


if __name__ == "__main__":
    main()
