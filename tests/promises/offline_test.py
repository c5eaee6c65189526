"""A release's names, flags, JSON fields, recording and native wire, in today's program."""

import json
import math
import shutil
import sys
import unittest

import names
import observe
import program

NATIVE_WIRE = sys.argv.pop(3)
RELEASE = observe.HERE / sys.argv.pop(2)
RECORDING = RELEASE / "stored/recording.pcap"


def lines_of(name):
    return (RELEASE / name).read_text().splitlines()


def holds(today, released):
    """Whether today's JSON has all that the release's had. It may have further fields."""
    if isinstance(released, dict) and isinstance(today, dict):
        return all(key in today and holds(today[key], value) for key, value in released.items())
    if isinstance(released, list) and isinstance(today, list):
        return len(today) == len(released) and all(map(holds, today, released))
    if isinstance(released, float) and isinstance(today, (int, float)):
        return math.isclose(today, released, rel_tol=1e-15, abs_tol=1e-9)
    return today == released


class Promises(unittest.TestCase):
    maxDiff = None

    @unittest.skipUnless(shutil.which("clang++"), "clang++ is not on the PATH")
    def test_every_header_and_every_name_in_it_remains(self):
        include = program.ROOT / "include"
        self.assertEqual(names.errors_in_using(lines_of("names.txt"), include), "")
        absent = ["header flockwire/core/address.hpp", "class ::flockwire::Endpoint absent"]
        self.assertIn("absent", names.errors_in_using(absent, include))

    def test_every_command_flag_and_field_remains(self):
        self.assertEqual(set(lines_of("offline_interface.txt")) - observe.offline_interface(RECORDING), set())

    def test_the_recording_reads_as_it_did(self):
        released = map(json.loads, lines_of("recording.jsonl"))
        for today, expected in zip(observe.read_recording(RECORDING), released, strict=True):
            self.assertTrue(holds(today, expected), f"{today}\nwas\n{expected}")

    def test_each_native_end_understands_the_other_of_the_release(self):
        self.assertEqual(observe.replay_native_wire(NATIVE_WIRE, (RELEASE / "native_wire.txt").read_text()),
                         json.loads((RELEASE / "native_wire.json").read_text()))


if __name__ == "__main__":
    program.main()
