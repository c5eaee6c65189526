"""The UDP that any capture holds besides ours must give nothing. The packets follow each protocol's header layout."""

import json
import random
import struct
import tempfile
import unittest
from pathlib import Path

import pcap
from program import DATA, main, run


def rtp(rng, count, kind, step, size, start):
    """`size` gives each payload's length."""
    number, stamp, source = [rng.getrandbits(bits) if start is None else start for bits in (16, 32, 32)]
    return [struct.pack(">BBHII", 0x80, kind, (number + n) % 2**16, (stamp + step * n) % 2**32, source)
            + rng.randbytes(size()) for n in range(count)]


def rtcp(rng, count):
    source = rng.getrandbits(32)
    return [struct.pack(">BBHI", 0x81, 200 + n % 2, 12 - 5 * (n % 2), source) + rng.randbytes(44 - 20 * (n % 2))
            for n in range(count)]


def stun(rng, count):
    return [struct.pack(">HHI", (1, 0x101)[n % 2], 12 * (n % 2), 0x2112A442) + rng.randbytes(12 + 12 * (n % 2))
            for n in range(count)]


def dns(rng, name_size):
    question = bytes([name_size]) + b"x" * name_size + b"\3org\0\0\1\0\1"
    identifier = rng.choice((0x8000, 0x0400, 0, rng.getrandbits(16))) | rng.getrandbits(8)
    answer = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + rng.randbytes(4)
    return [struct.pack(">6H", identifier, 0x100, 1, 0, 0, 0) + question,
            struct.pack(">6H", identifier, 0x8180, 1, 1, 0, 0) + question + answer][:rng.randint(1, 2)]


def quic(rng, count):
    connection = rng.choice((bytes(8), rng.randbytes(8)))
    first = b"\xc0\0\0\0\1\x08" + connection + rng.randbytes(1186)
    return [first] + [bytes([0x40 | rng.getrandbits(5)]) + connection + rng.randbytes(rng.randint(20, 300))
                      for _ in range(count)]


def dtls(rng, count):
    return [struct.pack(">BHHHIH", 23, 0xFEFD, 1, 0, n, 60) + rng.randbytes(60) for n in range(count)]


def wireguard(rng, count, size):
    receiver = rng.choice((rng.getrandbits(32), rng.getrandbits(16)))
    return [struct.pack("<IIQ", 4, receiver, n) + rng.randbytes(size + 16) for n in range(count)]


def ntp(rng):
    return [b"\x23" + bytes(39) + rng.randbytes(8), b"\x24\2\6\xe9" + rng.randbytes(44)]


def games(rng, count):
    """Quake's and Source's channel, ENet, a counter before a type, and noise."""
    yield [struct.pack("<II", n, n) + rng.randbytes(rng.randint(4, 60)) for n in range(count)]
    yield [b"\xff\xff\xff\xffTSource Engine Query\0"]
    yield [struct.pack(">HHBBHHH", 0x8000, 16 * n % 2**16, 7, 0, 0, n, 20) + rng.randbytes(20) for n in range(count)]
    yield [struct.pack(">IB", n, 3) + struct.pack("<3f", n, 0, 1) for n in range(count)]
    yield [bytes(size) for size in range(count)]
    yield [rng.randbytes(rng.randint(0, 80)) for _ in range(count)]


def other_flows(rng):
    """Pairs of a server's port and the payloads of one flow."""
    for count in (1, 3, 40, 500):
        for start in (None, 0):
            yield 30000, rtp(rng, count, 120, 960, lambda: 120, start)
            yield 30000, rtp(rng, count, 111, 960, lambda: rng.randint(3, 160), start)
            yield 30000, rtp(rng, count, 0, 160, lambda: 160, start)
            yield 30000, rtp(rng, count, 18, 160, lambda: 20, start)
        yield from ((30001, rtcp(rng, count)), (3478, stun(rng, count)), (4433, quic(rng, count)))
        yield 4433, stun(rng, 4) + dtls(rng, count) + rtp(rng, count, 111, 960, lambda: 80, None)
        yield from ((51820, wireguard(rng, count, size)) for size in (0, 16, 96))
        yield from ((27015, payloads) for payloads in games(rng, count))
    for port in (53, 5353, 8053):
        yield from ((port, dns(rng, size)) for size in range(1, 40) for _ in range(8))
    yield 123, ntp(rng)


def other_traffic(seed):
    rng = random.Random(seed)
    return [(start + n / 50, payload, 50000 + flow, port)
            for flow, (port, payloads) in enumerate(other_flows(rng))
            for start in [rng.uniform(0, 50)] for n, payload in enumerate(payloads)]


class OtherTraffic(unittest.TestCase):
    def decode(self, messages, *options):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "all.pcap"
        path.write_bytes(pcap.capture(messages))
        done = run("decode", path, "--format", "jsonl", *options)
        self.warnings = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_it_gives_nothing(self):
        for seed, options in enumerate(([], [], ["--protocol", "lludp"], ["--protocol", "raknet"])):
            messages = other_traffic(seed)
            self.assertEqual(self.decode(messages, *options)[:3], [], options)
            self.assertEqual(self.warnings.count("\n"), 1)
            self.assertIn(f"none of the capture's {len(messages)} UDP datagrams", self.warnings)

    def test_ours_is_found_among_it_whole_and_in_order(self):
        ours = [(20 + time, data, 5010, 5000) for time, data in pcap.straight_flight(b"LEAD", 5)]
        ours += [(21 + n / 9, data, 40001, 40002)
                 for n, (_, data) in enumerate(pcap.read(DATA / "xpmp2/basic.pcap")[:60])]
        ours += [(22 + n / 7, bytes.fromhex(json.loads(line)["hex"]), 13000, 40003)
                 for n, line in enumerate((DATA / "lludp/vectors.jsonl").read_text().splitlines())]
        ours += [(23, bytes.fromhex("84 070000 00 0018 86abcd"), 60000, 40004)]
        found = self.decode(ours + other_traffic(9))
        self.assertEqual([one["src_port"] for one in found], [one[2] for one in sorted(ours, key=lambda one: one[0])])
        self.assertEqual({(one["src_port"], one["protocol"]) for one in found},
                         {(5010, "flightgear"), (40001, "xpmp2"), (13000, "lludp"), (60000, "raknet")})

    def test_a_flow_that_is_in_doubt_does_not_hold_up_a_live_capture(self):
        ping = bytes.fromhex("00 00000001 00 02 09")
        content = pcap.capture([(0, ping, 13000, 40003), (1, pcap.position(b"LEAD", 1))])
        lines = run("decode", "-", "--format", "jsonl", input=content, text=False).stdout.splitlines()
        self.assertEqual([json.loads(line)["protocol"] for line in lines], ["flightgear", "lludp"])


if __name__ == "__main__":
    main()
