"""decode, on real captures and on every kind of capture file."""

import gzip
import json
import select
import struct
import subprocess
import unittest
import zlib

import pcap
from program import DATA, SHARED, main, needs_shared, run, started

MESSAGES = [pcap.position(b"LEAD", tick / 10, chat=b"x" * 300) for tick in range(3)]
V4 = [pcap.ipv4(pcap.udp(message)) for message in MESSAGES]
V6 = [pcap.ipv6(pcap.udp(message)) for message in MESSAGES]
LINKS = {
    "ethernet": (1, pcap.ethernet),
    "ethernet with a trailer": (1, lambda packet: pcap.ethernet(packet) + bytes(4)),
    "two VLAN tags": (1, lambda packet: bytes(12) + b"\x88\xa8\0\1\x81\0\0\2" + pcap.ether_type(packet) + packet),
    "Linux cooked": (113, lambda packet: bytes(14) + pcap.ether_type(packet) + packet),
    "Linux cooked v2": (276, lambda packet: pcap.ether_type(packet) + bytes(18) + packet),
    "BSD loopback": (0, lambda packet: b"\x1e\0\0\0" + packet),
    "OpenBSD loopback": (108, lambda packet: b"\0\0\0\2" + packet),
    "raw IP": (101, lambda packet: packet),
}


def decode(content, *options):
    done = run("decode", "-", "--format", "jsonl", *options, input=content, text=False)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


class RealCaptures(unittest.TestCase):
    def check(self, folder):
        expectations = sorted(folder.glob("*.expected.json"))
        self.assertTrue(expectations)
        for path in expectations:
            expected = json.loads(path.read_text())
            messages, warnings = decode((folder / expected["capture"]).read_bytes())
            self.assertEqual((len(messages), warnings), (expected["frames"], ""))
            for packet in expected["packets"]:
                message = messages[packet["frame"] - 1]
                wanted = {**packet, **packet["properties"], "simulator": None, "properties": None}
                found = {**message, **message["properties"], "simulator": None, "properties": None}
                for name, value in wanted.items():
                    pairs = zip(value, found[name]) if isinstance(value, list) else [(value, found[name])]
                    for one, other in pairs:
                        self.assertAlmostEqual(one, other, delta=1e-5, msg=(path, name))

    def test_the_projects_own_copies(self):
        self.check(DATA / "flightgear")

    @needs_shared
    def test_all_of_them(self):
        self.check(SHARED / "flightgear" / "captures")


class FileFormats(unittest.TestCase):
    def assert_complete(self, content, frames=(1, 2, 3)):
        messages, warnings = decode(content)
        self.assertEqual(
            [(m["frame"], m["time"], m["length"]) for m in messages],
            [(frame, tick / 10, len(MESSAGES[0])) for tick, frame in enumerate(frames)],
        )
        self.assertAlmostEqual(messages[1]["capture_time"], pcap.EPOCH + 1.25, delta=1e-6)
        self.assertEqual(warnings, "")

    def test_every_link_type_with_both_ip_versions(self):
        for name, (link_type, wrap) in LINKS.items():
            with self.subTest(name):
                self.assert_complete(
                    pcap.classic([(1.25, wrap(packet)) for packet in (V4[0], V6[1], V4[2])], link_type)
                )

    def test_either_byte_order_nanoseconds_and_gzip(self):
        frames = [(1.25, pcap.ethernet(packet)) for packet in V4]
        self.assert_complete(pcap.classic(frames, order=">", nanoseconds=True))
        self.assert_complete(gzip.compress(pcap.classic(frames)))

    def test_pcapng_with_unlike_interfaces_and_several_sections(self):
        first = pcap.pcapng([(1, 0, pcap.ethernet(V4[0])), (1.25, 1, V6[1])], [1, 101])
        self.assert_complete(gzip.compress(first + pcap.pcapng([(2, 0, V4[2])], [101], order=">")))

    def test_gzip_files_that_are_joined_padded_or_damaged(self):
        content = pcap.capture(pcap.straight_flight(b"LEAD", 200))
        whole = decode(content)
        self.assertEqual((len(whole[0]), whole[1]), (2000, ""))
        for cut in (0, 30, 128 * 1024, 128 * 1024 + 1, len(content)):
            self.assertEqual(decode(gzip.compress(content[:cut]) + gzip.compress(content[cut:]) + bytes(9)), whole, cut)
        packed = gzip.compress(content)
        self.assertIn("gzip data is damaged", decode(packed[:-8] + bytes(4) + packed[-4:])[1])

    def test_a_live_capture_is_printed_as_it_comes(self):
        packer = zlib.compressobj(wbits=31)
        plain = pcap.classic([(0, V4[0])], 101)
        beginnings = {
            "pcap": plain,
            "gzip": packer.compress(plain) + packer.flush(zlib.Z_SYNC_FLUSH),
            "pcapng": pcap.pcapng([(0, 0, V4[0])], [101]),
        }
        for name, beginning in beginnings.items():
            with started("decode", "-", stdin=subprocess.PIPE, text=False) as process:
                process.stdin.write(beginning)
                process.stdin.flush()
                self.assertTrue(select.select([process.stdout], [], [], 20)[0], name)
                self.assertIn(b"LEAD", process.stdout.readline())

    def test_fragments_in_any_order_among_other_traffic(self):
        four, six = pcap.udp(MESSAGES[0]), pcap.udp(MESSAGES[1])
        hop_by_hop = bytes([44, 0]) + bytes(6)
        packets = [
            pcap.ipv4(four[400:], fragment=50),
            pcap.ipv6(hop_by_hop + struct.pack(">BBHI", 17, 0, 1, 9) + six[:200], 0),
            pcap.ipv4(b"some TCP", protocol=6),
            pcap.ipv4(four[400:], fragment=50),
            pcap.ipv4(four[:400], fragment=0x2000),
            pcap.ipv4(pcap.udp(b"\x12\x34\1\0\0\1\0\0\0\0\0\0\7example\3org\0\0\1\0\1", 40000, 53)),
            pcap.ipv6(hop_by_hop + struct.pack(">BBHI", 17, 0, 200, 9) + six[200:], 0),
            pcap.ipv4(pcap.udp(MESSAGES[2]), options=bytes(8)),
        ]
        self.assert_complete(pcap.classic([(1.25, packet) for packet in packets], 101), frames=(5, 7, 8))

    def test_a_file_cut_short_gives_what_came_before_and_a_warning(self):
        many = pcap.straight_flight(b"LEAD", 100)
        whole = {
            "pcap": pcap.capture(many),
            "gzip": gzip.compress(pcap.capture(many)),
            "pcapng": pcap.pcapng([(time, 0, pcap.ipv4(pcap.udp(message))) for time, message in many], [101]),
        }
        for name, content in whole.items():
            messages, warnings = decode(content[:-100])
            self.assertGreater(len(messages), 980, name)
            self.assertIn(f"cut short or damaged after packet {len(messages)}", warnings)

    def test_what_cannot_be_read_is_named(self):
        self.assertIn("snap length", decode(pcap.classic([(0, V4[0][:96])], 101))[1])
        self.assertIn("link type 127", decode(pcap.classic([(0, V4[0])], 127))[1])
        self.assertIn("not a pcap", run("decode", "-", input="just some text, long enough", status=1).stderr)
        self.assertIn("empty", run("decode", "-", input="", status=1).stderr)
        self.assertIn("No such file", run("decode", "absent.pcap", status=1).stderr)

    def test_bad_and_hostile_messages_stay_data(self):
        content = pcap.capture(
            [(0, MESSAGES[0][:-1]), (1, pcap.position(b"\x1b[2J\n\xff", 1)), (2, b"".join(MESSAGES))]
        )
        messages, _ = decode(content)
        self.assertEqual(messages[0]["error"], "length_mismatch")
        self.assertEqual([message["frame"] for message in messages], [1, 2, 3, 3, 3])
        text = run("decode", "-", input=content, text=False).stdout
        self.assertEqual((text.count(b"\n"), text.count(b"\x1b")), (5, 0))


if __name__ == "__main__":
    main()
