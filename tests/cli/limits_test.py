"""Whatever the tools leave out is named in a warning, and what they print is safe on a terminal."""

import json
import os
import struct
import subprocess
import tempfile
import unittest

import pcap
from program import DATA, PROGRAM, main, run, started, udp_socket


def read(command, content, *options):
    done = run(command, "-", *options, input=content, text=False)
    return done.stdout.decode(), done.stderr.decode()


class Limits(unittest.TestCase):
    def test_too_many_callsigns_at_once(self):
        crowd = pcap.capture([(0, pcap.position(b"%d" % n, 1)) for n in range(65540)])
        listed, warnings = read("summary", crowd)
        self.assertIn("\n65535 ", listed)
        self.assertIn("4 messages were left out, because at most 65536 callsigns", warnings)

    def test_too_many_callsigns_in_all(self):
        crowd = pcap.capture([(n / 100, pcap.position(b"%d" % n, 1)) for n in range(65540)])
        listed, warnings = read("summary", crowd, "--format", "jsonl")
        self.assertEqual(listed.count("\n"), 65536)
        self.assertIn("only the first 65536 entities", warnings)

    def test_too_many_xpmp2_senders(self):
        removals = [(0, struct.pack("<BBHII", 6, 0, plugin, 0, 1), 49788, 49788) for plugin in range(1030)]
        self.assertIn("6 XPMP2 records were left out, because at most 16384 aircraft of 1024 senders",
                      read("summary", pcap.capture(removals))[1])

    def test_too_many_raknet_flows_lose_no_message(self):
        def ordered(number, index):
            frame = b"\x60\0\x08" + index.to_bytes(3, "little") * 2 + b"\0\x86"
            return b"\x84" + number.to_bytes(3, "little") + frame

        waiting = [(0, ordered(0, 1), 10000 + n, 60000) for n in range(4100)]
        printed, warnings = read("decode", pcap.capture(waiting))
        self.assertEqual(printed.count("\n"), 4100)
        self.assertIn("4 RakNet flows were forgotten, because at most 4096", warnings)

    def test_a_split_message_that_never_ends(self):
        fragment = b"\x84\0\0\0\x50\0\x08\0\0\0" + struct.pack(">IHI", 2, 0, 0) + b"\x86"
        self.assertIn("1 RakNet flows end with a split message", read("decode", pcap.capture([(0, fragment)]))[1])

    def test_a_split_message_that_is_too_large(self):
        fragment = b"\x84\0\0\0\x50\0\x08\0\0\0" + struct.pack(">IHI", 1 << 20, 0, 0) + b"\x86"
        self.assertIn("32 MiB for a message, 64 MiB for a flow and 128 MiB in all",
                      read("decode", pcap.capture([(0, fragment)]), "--protocol", "raknet")[0])

    def test_too_many_native_servers(self):
        welcomes = [(0, b"FLKW\3\1" + bytes(8), 10000 + n, 9999) for n in range(1025)]
        self.assertIn("only for the first 1024 servers", read("decode", pcap.capture(welcomes))[1])

    def test_more_aircraft_than_overdub_shows(self):
        with tempfile.NamedTemporaryFile() as crowd:
            crowd.write(pcap.capture([(0, pcap.position(b"%d" % n, 1)) for n in range(1001)]))
            crowd.flush()
            with started("overdub", crowd.name, "--listen", "127.0.0.1:0", ready="listening") as overdub:
                self.assertIn("at most 1000 of the 1001 aircraft", overdub.greeting)

    def test_limits_of_the_file_formats(self):
        message = pcap.ipv4(pcap.udp(pcap.position(b"A", 1)))
        self.assertIn("at most 4096 interfaces", read("decode", pcap.pcapng([(0, 0, message)], [101] * 4097))[1])
        self.assertIn("up to 16 MiB", read("decode", pcap.pcapng([], [101]) + struct.pack("<3I", 6, 17 << 20, 0))[1])
        for packet, warning in ((pcap.ipv4(bytes(16), fragment=0x2000), "at most 256 wait for theirs, each for 30 s"),
                                (pcap.ipv4(pcap.udp(b"abcd")[:-1]), "their UDP length is wrong")):
            self.assertIn(warning, read("decode", pcap.classic([(0, packet)], 101))[1])

    def test_packets_without_a_time(self):
        packet = pcap.ipv4(pcap.udp(pcap.position(b"A", 1)))
        size = struct.pack("<I", 16 + len(packet))
        content = pcap.pcapng([], [101]) + b"\3\0\0\0" + size + struct.pack("<I", len(packet)) + packet + size
        self.assertIn("1 datagrams were saved without a time", read("track", content)[1])

    def test_bad_messages_are_counted(self):
        content = pcap.capture([(0, pcap.position(b"A", 1)), (1, pcap.position(b"A", 2)[:50])])
        for command in ("track", "summary"):
            self.assertIn("1 bad FlightGear messages were left out", read(command, content)[1])

    def test_xpmp2_positions_before_the_first_full_record_are_counted(self):
        positions = [(0, data, 49788, 49788) for _, data in pcap.read(DATA / "xpmp2/basic.pcap") if data[0] == 4]
        self.assertIn("no full record of their aircraft", read("track", pcap.capture(positions[:5]))[1])

    def test_kml_tracks_that_are_split(self):
        content = pcap.capture(pcap.straight_flight(b"A", 21))
        self.assertIn("at most 200000 points", read("track", content, "--format", "kml", "--rate", 10000)[1])

    def test_more_aircraft_than_sockets(self):
        crowd = pcap.capture([(0, pcap.position(b"%d" % n, 1)) for n in range(901)])
        with udp_socket() as sock:
            warnings = read("replay", crowd, "--to", f"127.0.0.1:{sock.getsockname()[1]}")[1]
        self.assertIn("at most 900 sockets", warnings)
        self.assertIn("sent 901 datagrams", warnings)

    def test_memory_follows_the_data_and_not_the_lead(self):
        def peak_mb(*options):
            with subprocess.Popen([PROGRAM, "track", crowd.name, "--rate", "0.1", *options],
                                  stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss / 1024

        with tempfile.NamedTemporaryFile() as crowd:
            crowd.write(pcap.capture([one for n in range(1000) for one in pcap.straight_flight(b"%d" % n, 0.25)]))
            crowd.flush()
            # Room for a whole minute of each aircraft would take over 800 MB.
            self.assertLess(peak_mb("--lead", "-60"), peak_mb() + 100)

    def test_a_fast_sender_is_shown_a_long_way_back(self):
        flight = [(n / 400, pcap.position(b"A", n / 400, (6.4e6, n / 2, 0), (0, 200, 0))) for n in range(6001)]
        last = read("track", pcap.capture(flight), "--lead", -10, "--rate", 1)[0].splitlines()[-1].split(",")
        self.assertAlmostEqual(float(last[3]), 200 * (15 - 10), delta=0.1)


class TerminalControls(unittest.TestCase):
    CONTROLS = "\x9b\x7f\x1b\u202e"

    def assert_safe(self, text):
        self.assertTrue(text)
        self.assertFalse(set(text) & set(self.CONTROLS), ascii(text))

    def test_they_are_escaped_in_every_format(self):
        name = self.CONTROLS.encode()
        content = pcap.capture([(n, pcap.position(name, n, model=name, chat=name)) for n in (0, 0.1)])
        formats = {"decode": ("text", "jsonl"), "summary": ("table", "jsonl"), "track": ("csv", "acmi", "kml")}
        for command, names in formats.items():
            for form in names:
                self.assert_safe("".join(read(command, content, "--format", form)))
        self.assertEqual(json.loads(read("summary", content, "--format", "jsonl")[0])["id"], self.CONTROLS)

    def test_they_are_escaped_in_the_names_of_files(self):
        self.assert_safe(run("decode", self.CONTROLS, status=1).stderr)
        self.assert_safe(run("schema", "check", self.CONTROLS, status=1).stderr)


if __name__ == "__main__":
    main()
