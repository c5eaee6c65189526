"""`flockwire serve` and a real fgms as each other's relay.

    FGMS=/path/to/fgms python3 tests/live/flightgear_fgms_relay.py build/release/flockwire

It needs an fgms 0.13 program and iproute2. All runs in a network namespace of its own.
"""

import contextlib
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import program  # noqa: E402
from pilots import MAGIC, PLACE, Pilot, Server, callsign_of, read_list, wait_until_seen  # noqa: E402

# fgms refuses relays on 127.0.0.0/8.
OURS, THEIRS = "192.0.2.1", "192.0.2.2"


def shifted(nm):
    return PLACE[0] + 1852 * nm, *PLACE[1:]


class Relay(unittest.TestCase):
    def setUp(self):
        stack = self.enterContext(contextlib.ExitStack())
        self.server = Server(stack)
        config = ("server.name = test\nserver.address = {}\nserver.admin_cli = false\n"
                  "relay.host = {}\nrelay.port = 5000\n")
        self.server.start("-c", self.server.write("ours.conf", config.format(OURS, THEIRS)), bind=None)
        fgms = stack.enter_context(subprocess.Popen(
            [Path(os.environ["FGMS"]).resolve(), "-c", self.server.write("theirs.conf", config.format(THEIRS, OURS))],
            cwd=self.server.folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        stack.callback(fgms.kill)
        self.here = Pilot("HERE", (OURS, 5000), "127.0.0.10")
        self.there = Pilot("THERE", (THEIRS, 5000), "127.0.0.11")

    def count(self, *others):
        """How many of 30 messages each of the two gets from the other."""
        wait_until_seen(self.here, self.there)
        wait_until_seen(self.there, self.here)
        time.sleep(0.2)
        self.here.received(), self.there.received()
        for _ in range(30):
            for pilot in *others, self.here, self.there:
                pilot.send()
            time.sleep(0.1)
        counts = []
        for sender, receiver in (self.here, self.there), (self.there, self.here):
            got = [datagram for datagram in receiver.received() if callsign_of(datagram) == sender.callsign]
            self.assertEqual({(datagram[:4], datagram[232:]) for datagram in got}, {(MAGIC, b"\0\x0a\0\x02")})
            counts.append(len(got))
        return counts

    def test_both_directions_at_the_full_rate_and_the_same_list(self):
        self.assertEqual(self.count(), [30, 30])
        ours = read_list(OURS, 5001).replace("HERE@LOCAL", f"HERE@{OURS}").replace(f"@{THEIRS}", "@LOCAL")
        self.assertEqual(sorted(ours.splitlines()), sorted(read_list(THEIRS, 5001).splitlines()))
        self.assertEqual(self.server.rows("drops"), [])

    def test_a_distant_first_pilot_behind_fgms_does_not_slow_ours(self):
        far = Pilot("FAR", (THEIRS, 5000), "127.0.0.12", place=shifted(1000))
        program.wait_for(lambda: far.send() or self.server.callsigns() == ["FAR"])
        self.assertEqual(self.count(far), [30, 30])

    def test_wide_ranges_work_in_both_directions(self):
        self.here.fields = {"range_nm": 500}
        self.there.fields = {"range_nm": 500, "place": shifted(300)}
        self.assertEqual(self.count(), [30, 30])


if __name__ == "__main__":
    program.enter_private_network()
    for address in OURS, THEIRS:
        subprocess.run(["ip", "address", "add", address, "dev", "lo"], check=True)
    program.main()
