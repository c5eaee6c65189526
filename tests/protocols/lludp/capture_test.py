"""decode and track on a capture of a region, which is written here byte by byte."""

import csv
import json
import math
import struct
import tempfile
import unittest
from pathlib import Path

from program import DATA, SHARED, main, needs_shared, run

START = 1_700_000_000
REGION = struct.pack("<II", 256000, 256000)
NEIGHBOUR = struct.pack("<II", 256000, 256256)


def write_pcap(path, datagrams):
    """Each datagram is (seconds, server port, bytes)."""
    with open(path, "wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
        for seconds, port, payload in datagrams:
            udp = struct.pack(">HHHH", port, 50000, 8 + len(payload), 0) + payload
            ip = struct.pack(">BBHIBBH", 0x45, 0, 20 + len(udp), 0, 64, 17, 0) + bytes([192, 0, 2, 1, 192, 0, 2, 2])
            file.write(struct.pack("<IIII", START + int(seconds), round(seconds % 1 * 1e6), *[20 + len(udp)] * 2))
            file.write(ip + udp)


def packet(sequence, content):
    return struct.pack(">BIB", 0, sequence, 0) + content


def full_update(local_id, position, velocity=(0, 0, 0), parent=0):
    motion = struct.pack("<15f", *position, *velocity, *[0] * 9)
    entry = struct.pack("<IB16xIBBB12xB", local_id, 0, 0, 9, 0, 0, 60) + motion + struct.pack("<I", parent)
    return b"\x0c" + REGION + b"\xff\xff\x01" + entry + bytes(4 + 23 + 15 + 66)


def terse_update(local_id, position, region=REGION):
    data = struct.pack("<IBB3f13H", local_id, 0, 0, *position, *[32767] * 9, 65535, *[32767] * 3)
    return b"\x0f" + region + b"\xff\xff\x01\x2c" + data + b"\0\0"


class Capture(unittest.TestCase):
    def setUp(self):
        self.pcap = Path(self.enterContext(tempfile.TemporaryDirectory())) / "region.pcap"

    def decode(self, *options):
        done = run("decode", self.pcap, "--format", "jsonl", *options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_track_follows_objects_through_silence_until_they_are_killed(self):
        write_pcap(self.pcap, [
            (0, 13000, packet(1, full_update(7, (10, 20, 30), (2, 0, 0)))),
            (0, 13000, packet(2, full_update(8, (0, 0, 1), parent=7))),
            (1, 13001, packet(1, terse_update(7, (1, 2, 3), NEIGHBOUR))),
            (20, 13000, packet(4, terse_update(7, (50, 20, 30)))),
            (20.1, 13000, packet(3, terse_update(7, (0, 0, 0)))),
            (25.5, 13000, packet(5, b"\x10\x01" + struct.pack("<I", 7))),
            (30, 13000, packet(6, b"\x02\x01")),
        ])
        rows = csv.DictReader(run("track", self.pcap, "--rate", 1, "--format", "csv").stdout.splitlines())
        shown = {(round(float(row["time"])) - START, row["id"]): [float(row[axis]) for axis in "xyz"] for row in rows}
        for key, position in {(15, "7"): (40, 20, 30), (15, "8"): (40, 20, 31), (25, "7"): (50, 20, 30),
                              (29, "7/2"): (257, 2, 3)}.items():
            self.assertLess(math.dist(shown[key], position), 0.05, (key, shown[key]))
        self.assertEqual([name for second, name in shown if second == 27], ["7/2"])

    def test_an_object_whose_parent_never_comes_gives_a_warning(self):
        write_pcap(self.pcap, [(0, 13000, packet(1, full_update(7, (10, 20, 30)))),
                               (0, 13000, packet(2, full_update(8, (0, 0, 1), parent=6)))])
        self.assertIn("1 objects were left out, because the capture lacks a parent", run("track", self.pcap).stderr)

    def loss(self, datagrams):
        write_pcap(self.pcap, datagrams)
        return json.loads(run("summary", self.pcap, "--format", "jsonl").stdout)["loss"]

    def test_loss_is_counted_from_the_sequence_numbers_of_the_circuit(self):
        def circuit(numbers):
            """The object moves for a second and rests for one. Every fifth packet is a ping."""
            return [(n // 10 * 2 + n % 10 / 10, 13000,
                     packet(number, b"\x02\x01" if n % 5 == 4 else terse_update(7, (n / 10, 2, 3))))
                    for n, number in enumerate(numbers)]

        self.assertEqual(self.loss(circuit(range(1, 41))), 0)
        self.assertEqual(self.loss(circuit([n % 2**24 for n in range(2**24 - 20, 2**24 + 20)])), 0)
        self.assertEqual(self.loss(circuit([1, 2, 4, 3, 3, 5, 7, 8, 6, 2, 9])), 0)
        self.assertEqual(self.loss(circuit([*range(9000, 9020), 0, *range(9020, 9030), *range(1, 20)])), 0)
        lossy = circuit([n for n in range(1, 51) if n % 10 != 3])
        self.assertAlmostEqual(self.loss(lossy), 0.1)
        self.assertAlmostEqual(self.loss([*lossy, (20, 13000, packet(51, bytes.fromhex("fffffffd")))]), 0.1)

    def test_more_circuits_than_the_limit_give_a_warning(self):
        write_pcap(self.pcap, [(0, 13000 + n, packet(1, terse_update(7, (1, 2, 3)))) for n in range(35)])
        self.assertIn("3 LLUDP packets were left out, because at most 32 circuits", run("track", self.pcap).stderr)

    def test_a_flow_that_opens_with_unknown_messages_is_decoded_whole_and_in_order(self):
        unknown = [(n / 10, 13000, packet(n + 1, b"\x0b" + bytes([n]) * 40)) for n in range(100)]
        write_pcap(self.pcap, [*unknown, (10, 13000, packet(101, b"\x02\x09"))])
        self.assertEqual([one["frame"] for one in self.decode()], list(range(1, 102)))
        write_pcap(self.pcap, unknown)
        self.assertIn("100 datagrams were skipped that are numbered like lludp", run("decode", self.pcap).stderr)
        self.assertEqual(len(self.decode("--protocol", "lludp")), 100)

    def test_decode_with_and_without_a_template(self):
        inventory = packet(3, bytes.fromhex("ff09 07000000 00 00 0100"))
        write_pcap(self.pcap, [(0, 13000, packet(1, b"\x02\x09")), (1, 13000, packet(2, b"\x01\x09")),
                               (2, 13000, inventory)])
        ping, damaged, unknown = self.decode()
        self.assertEqual((ping["protocol"], ping["frame"], ping["blocks"]), ("lludp", 1, {"PingID": [{"PingID": 9}]}))
        self.assertIn("ends too early", damaged["error"])
        self.assertIn("Medium 9 is not in the built-in template", unknown["error"])
        self.assertEqual(self.decode("--template", DATA / "schema/game.msg")[-1]["blocks"]["Footer"], [{"Total": 6}])
        self.assertIn("CompletePingCheck sequence=1 [PingID] PingID=9", run("decode", self.pcap).stdout)
        self.assertIn("cannot open", run("decode", self.pcap, "--template", "absent.msg", status=1).stderr)

    def check_recognised(self, lines, *options):
        known = [json.loads(line) for line in lines.splitlines()]
        write_pcap(self.pcap, [(i, 13000, bytes.fromhex(one["hex"])) for i, one in enumerate(known)])
        self.assertEqual([one.get("blocks") for one in self.decode(*options)], [one["blocks"] for one in known])

    def test_decode_recognises_every_shipped_message(self):
        self.check_recognised((DATA / "lludp/vectors.jsonl").read_text())

    def test_decode_unpacks_the_motion_of_objects(self):
        write_pcap(self.pcap, [(0, 13000, packet(1, full_update(7, (10, 20, 30), (2, 0, -1)))),
                               (1, 13000, packet(2, terse_update(8, (1, 2, 3))))])
        (full,), (terse,) = [one["motion"] for one in self.decode()]
        rest = {"state": 0, "plane": None, "acceleration": [0, 0, 0], "angular_velocity": [0, 0, 0]}
        self.assertEqual(full, {"local_id": 7, "position": [10, 20, 30], "velocity": [2, 0, -1],
                                "rotation": [0, 0, 0], **rest})
        self.assertEqual(terse, {"local_id": 8, "position": [1, 2, 3], "velocity": [0, 0, 0],
                                 "rotation": [0, 0, 0, 1], **rest})

    @needs_shared
    def test_decode_recognises_every_known_datagram(self):
        lines = (SHARED / "lludp/captured.jsonl").read_text() + (SHARED / "lludp/vectors.jsonl").read_text()
        self.check_recognised(lines, "--template", SHARED / "lludp/templates/viewer-2025.msg")


if __name__ == "__main__":
    main()
