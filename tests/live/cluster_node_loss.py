"""Three servers in a cluster, with pilots on each. One server is killed, and its pilots fly on through another.

    python3 tests/live/cluster_node_loss.py build/release/flockwire
"""

import collections
import contextlib
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import program  # noqa: E402
from nats import Nats  # noqa: E402
from pilots import Pilot, Server, callsign_of  # noqa: E402


def fly(pilots, seconds):
    """The lowest and the highest rate at which any of them hears any other."""
    counts, began = collections.Counter(), time.monotonic()
    for tick in range(10 * seconds):
        for pilot in pilots:
            pilot.send()
        time.sleep(max(0, began + (tick + 1) / 10 - time.monotonic()))
        for pilot in pilots:
            counts.update((callsign_of(datagram), pilot.callsign) for datagram in pilot.received())
    rates = [counts[a.callsign, b.callsign] / seconds for a in pilots for b in pilots if a is not b]
    return min(rates), max(rates)


class NodeLoss(unittest.TestCase):
    def test_the_rest_lose_nothing_and_the_dead_servers_pilots_fly_on(self):
        stack = self.enterContext(contextlib.ExitStack())
        nats = Nats(stack).start()
        servers = [Server(stack).start("--cluster", nats.url) for _ in range(3)]
        staying = [Pilot(f"STAY{n}", servers[n % 2].endpoint) for n in range(6)]
        moving, leaving = Pilot("MOVES", servers[2].endpoint), Pilot("LEAVES", servers[2].endpoint)
        fly([*staying, moving, leaving], 2)
        self.assertEqual(fly([*staying, moving, leaving], 5), (10, 10))

        servers[2].process.kill()
        killed = time.monotonic()
        self.assertEqual(fly(staying, 2), (10, 10))
        moving.server = servers[0].endpoint
        while fly([*staying, moving], 1) != (10, 10):
            self.assertLess(time.monotonic() - killed, 15)
        print(f"it flew on through another server {time.monotonic() - killed - 1:.1f} s after the kill")
        self.assertEqual(fly([*staying, moving], 10), (10, 10))
        for server in servers[:2]:
            self.assertCountEqual(server.callsigns(), [pilot.callsign for pilot in [*staying, moving]])
            self.assertEqual(server.stat("cluster_servers"), 1)


if __name__ == "__main__":
    program.enter_private_network()
    program.main()
