"""The native port of `serve`, seen through `watch`, the example client, a FlightGear pilot and a second client."""

import contextlib
import csv
import io
import json
import math
import re
import struct
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import program
import second_client
from program import run, started

EXAMPLE_CLIENT = sys.argv.pop(2)
EQUATOR_M = 6378237


def position_message(callsign, stamp, east_m):
    """A FlightGear pilot near the example's balloon, flying east at 100 m/s."""
    header = struct.pack(">4sIIIII8s", b"FGFS", 0x10001, 7, 232, 100, 0, callsign)
    return header + struct.pack(">96s5d6f40x", b"ufo.xml", stamp, 0.1, EQUATOR_M, east_m, 0, 0, 0, 0, 0, 100, 0)


def positions_heard(sock):
    """The callsign and x of each FlightGear message that is waiting."""
    sock.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        while True:
            message = sock.recv(1200)
            yield message[24:32].rstrip(b"\0"), round(struct.unpack_from(">d", message, 144)[0], 2)


class HubTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.port, self.native_port = program.free_port(), program.free_port()
        self.address = f"127.0.0.1:{self.native_port}"

    def serve(self, settings="", *flags, state="state"):
        config = self.folder / "hub.toml"
        config.write_text(f"[native]\n{settings}\n")
        return started("serve", "--config", config, "--bind", "127.0.0.1", "--port", self.port, "--native-port",
                       self.native_port, "--http-port", 0, "--state-dir", self.folder / state, *flags,
                       ready="flockwire is ready")

    def updates(self, count, *flags):
        with started("watch", self.address, "--format", "jsonl", "--seconds", 60, *flags) as watch:
            return [json.loads(watch.stdout.readline()) for _ in range(count)]

    def example(self):
        return subprocess.run([EXAMPLE_CLIENT, self.address], capture_output=True, text=True, timeout=60, check=True)

    @contextlib.contextmanager
    def pilot(self, callsign=b"PILOT"):
        stop = threading.Event()

        def fly():
            start = time.monotonic()
            while not stop.wait(0.1):
                stamp = time.monotonic() - start
                sock.sendto(position_message(callsign, 500 + stamp, 100 * stamp), ("127.0.0.1", self.port))

        with program.udp_socket() as sock:
            flying = threading.Thread(target=fly)
            flying.start()
            try:
                yield sock
            finally:
                stop.set()
                flying.join()

    def test_watch_shows_the_demo_with_no_writable_folder(self):
        (self.folder / "file").touch()
        with self.serve("", "--demo", state="file/state") as server:
            self.assertIn("only for this run", server.greeting)
            updates = self.updates(20)
            self.assertEqual({update["id"] for update in updates}, {"DEMO1", "DEMO2", "DEMO3", "DEMO4"})
            self.assertAlmostEqual(math.hypot(*updates[0]["ecef_m"]), 6.36e6, delta=2e4)
            table = run("watch", self.address, "--seconds", 1.5, env={"HOME": str(self.folder / "file")}).stdout
            self.assertRegex(table, r"DEMO4 +63\.\d+ +-22\.\d+ .*c172p")

    def test_updates_carry_the_time_of_their_source(self):
        with self.serve("rate_hz = 7"), self.pilot(b'A"<b>'):
            updates = self.updates(20)[8:]
        self.assertEqual(updates[0]["id"], 'A"<b>')
        starts = [update["time"] - update["ecef_m"][1] / 100 for update in updates]
        # The times of the server's rounds would scatter by 100 ms.
        self.assertLess(max(starts) - min(starts), 0.03)

    def test_publishing_is_off_until_the_operator_allows_it(self):
        for settings in "", 'publishers = ["192.0.2.0/24", "' + "ab" * 32 + '"]':
            with self.subTest(settings), self.serve(settings), self.pilot() as sock:
                done = self.example()
                self.assertIn("does not let this client spawn", done.stderr)
                self.assertIn("PILOT appeared", done.stdout)
                self.assertEqual(list(positions_heard(sock)), [])

    def test_a_published_entity_reaches_flightgear_and_the_recording(self):
        recording = self.folder / "hub.pcap"
        with self.serve('publishers = "127.0.0.0/8"', "--record", recording), self.pilot() as sock:
            self.example()
            heard = list(positions_heard(sock))
        self.assertEqual({callsign for callsign, _ in heard}, {b"BALLOON"})
        self.assertAlmostEqual(heard[-1][1], EQUATOR_M + 12, delta=4)

        lines = run("decode", recording, "--format", "jsonl", "--protocol", "native").stdout.splitlines()
        records = [json.loads(line) for line in lines]
        self.assertEqual((records[0]["id"], records[0]["ecef_m"]), ("BALLOON", [EQUATOR_M, 0, 0]))
        self.assertEqual(records[-1]["kind"], "removed")
        rows = csv.DictReader(io.StringIO(run("track", recording, "--protocol", "native").stdout))
        heights = [float(row["x"]) - EQUATOR_M for row in rows if row["id"] == "BALLOON"]
        self.assertAlmostEqual(heights[-1] - heights[-11], 5, delta=0.3)
        with program.udp_socket() as sock:
            target = f"127.0.0.1:{sock.getsockname()[1]}"
            run("replay", recording, "--protocol", "native", "--speed", 10, "--to", target)
            played = list(positions_heard(sock))
        self.assertEqual(played, [(b"BALLOON", record["ecef_m"][0]) for record in records[:-1]])

    def test_the_key_lasts_and_the_secret_is_required(self):
        with self.serve() as server:
            key = re.search(r"key (\w{64})", server.greeting)[1]
        secret = self.folder / "secret"
        secret.write_bytes(b"\xef\xbb\xbfsesame\r\n")
        with self.serve('secret = "sesame"', "--demo"):
            self.assertTrue(self.updates(1, "--key", key.upper(), "--secret-file", secret))
            self.assertIn("requires a shared secret", run("watch", self.address, status=1).stderr)
            wrong = run("watch", self.address, "--secret-file", "-", input="barley", status=1)
            self.assertIn("secret is wrong", wrong.stderr)
            self.assertIn("not the pinned", run("watch", self.address, "--key", "00" * 32, status=1).stderr)

    def test_a_ban_ends_a_connection(self):
        with self.serve(), started("watch", self.address, ready="watching") as watch:
            program.wait_for(lambda: "watch" in run("admin", "--port", self.port, "pilots").stdout)
            run("admin", "--port", self.port, "ban", "watch")
            self.assertIn("banned", watch.stderr.readline())
            self.assertEqual(watch.wait(20), 1)
            self.assertIn("banned", run("watch", self.address, status=1).stderr)

    def test_watch_takes_a_range(self):
        with self.serve("", "--demo"), self.pilot():
            self.assertEqual({u["id"] for u in self.updates(8, "--range", 1e5, "--centre", "0,0")}, {"PILOT"})

    def test_watch_names_its_failures(self):
        with program.udp_socket(port=self.native_port):
            self.assertIn("no answer from", run("watch", self.address, "--seconds", 0.2, status=1).stderr)
        self.assertIn("go together", run("watch", self.address, "--range", 5, status=2).stderr)
        self.assertIn("neither", run("watch", self.address, "--range", 5, "--centre", "99,0", status=2).stderr)
        self.assertIn("64 hex digits", run("watch", self.address, "--key", "abc", status=2).stderr)

    def test_a_second_client_sees_what_watch_sees(self):
        with self.serve('secret = "s"', "--demo") as server, program.udp_socket() as sock:
            (self.folder / "secret").write_text("s")
            with started("watch", self.address, "--format", "jsonl", "--secret-file", self.folder / "secret") as watch:
                watch.stdout.readline()
                sock.connect(("127.0.0.1", self.native_port))
                shake, entities = second_client.watch(sock, b"s", lambda all: sum(len(e.versions) for e in all) >= 48)
                seen = [json.loads(watch.stdout.readline()) for _ in range(80)]
        self.assertIn(shake.server_key.hex(), server.greeting)
        by_place = {tuple(round(100 * x) for x in update["ecef_m"]): update for update in seen}
        for entity in entities:
            motion = entity.versions[max(entity.versions)]
            update = by_place[motion.p]
            self.assertEqual(update["id"], entity.name())
            self.assertEqual(tuple(round(50 * x) for x in update["velocity_mps"]), motion.v)
            w, *axis = update["attitude"]
            self.assertEqual(tuple(round(4096 * x / (1 + w)) for x in axis), motion.a)

    def test_a_second_client_learns_of_a_restart(self):
        with program.udp_socket() as sock:
            sock.connect(("127.0.0.1", self.native_port))
            with self.serve("", "--demo"):
                shake, _ = second_client.watch(sock, b"", len)
            with self.serve(""):
                self.assertTrue(second_client.is_reset(sock, shake))


class VectorsTest(unittest.TestCase):
    def setUp(self):
        page = (program.ROOT / "docs" / "native-wire.md").read_text()
        found = re.findall(r"^(\w+) =((?:\s+[0-9a-f]+$)+)", page, re.M)
        self.vectors = {name: bytes.fromhex(digits) for name, digits in found}

    def test_handshake(self):
        shake = second_client.Handshake(b"\1" * 32, b"\2" * 32, b"sesame")
        self.assertEqual(shake.hello(), self.vectors["hello"])
        self.assertEqual(shake.confirm(self.vectors["welcome"], b"ada"), self.vectors["confirm"])
        self.assertEqual(shake.packet(0, bytes(5) + b"\x20\0\0\0\3\0hi"), self.vectors["packet"])

    def test_snapshots(self):
        slots = {}
        for tick in 1, 2, 3:
            second_client.read_snapshot(second_client.Reader(self.vectors[f"snapshot{tick}"]), slots)
        self.assertEqual((slots[0].number, slots[0].name(), slots[0].parts[1][0]), (1, "N1", 200))
        self.assertEqual(slots[0].versions[3],
                         (3, 1200000, (637813680, 2001, -500), (-100, 4999, 2), (1, 0, 1721), (3, 0, 61)))
        second_client.read_snapshot(second_client.Reader(self.vectors["snapshot4"]), slots)
        self.assertEqual(slots, {})

    def test_extensions(self):
        inputs, report, finish = (second_client.Reader(self.vectors[name]) for name in ("inputs", "report", "finish"))
        self.assertEqual(second_client.read_inputs(inputs),
                         (90, {100: (b"\0a", (1500000, 40, 2)), 101: (b"\0a", (1516667, 40, 2))}))
        self.assertEqual(second_client.read_report(report),
                         {"tick": 99, "newest": 101, "tightest": (100, 4000), "entity": 1,
                          "state": [2, 0, 0, 1] + [0] * 9, "private": b"\0p"})
        slots = {}
        entity, = second_client.read_snapshot(finish, slots)
        self.assertEqual((entity.number, entity.teleported_at(), entity.versions[5].p, slots),
                         (2, 1000000, (100, 0, 0), {}))


if __name__ == "__main__":
    program.main()
