#!/usr/bin/python3
"""Our RakNet peer as client and as server against the real library, through a relay that loses and reorders.

Needs Linux with network namespaces, Node, and `npm install --ignore-scripts raknet-native@1.2.3` somewhere:

    tests/live/raknet_native.py build/dev/bin/raknet_live_peer SOMEWHERE/node_modules/raknet-native
"""

import heapq
import json
import random
import select
import subprocess
import sys
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
from program import PROGRAM, enter_private_network, free_port, udp_socket  # noqa: E402

LOSS = 0.1
DELAY_S = (0.02, 0.03)


def relay(front, back, server, running):
    """Carry datagrams between whoever calls `front` and `server`, while `running()`. Returns how many were dropped.

    It needs two sockets: RakNet keeps what it sends to the address that its peer knows it by.
    """
    chance = random.Random(1)
    client, waiting, dropped = None, [], 0
    while running():
        for sock in select.select([front, back], [], [], 0.001)[0]:
            data, source = sock.recvfrom(2048)
            client = source if sock is front else client
            if chance.random() < LOSS:
                dropped += 1
            else:
                heapq.heappush(waiting, (time.monotonic() + chance.uniform(*DELAY_S), data, sock is front))
        while waiting and waiting[0][0] <= time.monotonic():
            _, data, to_server = heapq.heappop(waiting)
            (back if to_server else front).sendto(data, server if to_server else client)
    return dropped


class Live(unittest.TestCase):
    def exchange(self, our_role, version, cookie="plain"):
        with udp_socket() as front, udp_socket() as back:
            ports = {"server": free_port(), "client": front.getsockname()[1]}
            their_role = "client" if our_role == "server" else "server"
            echo = ["node", HERE / "raknet_echo.js", sys.argv[2], their_role, ports[their_role], version]
            with subprocess.Popen(map(str, echo), stdout=subprocess.DEVNULL) as theirs:
                try:
                    ours = subprocess.Popen([PROGRAM, our_role, str(ports[our_role]), str(version), cookie],
                                            stdout=subprocess.PIPE)
                    dropped = relay(front, back, ("127.0.0.1", ports["server"]), lambda: ours.poll() is None)
                finally:
                    theirs.kill()
        result = json.loads(ours.communicate()[0])
        print(f"{our_role}, version {version}: {result}, {dropped} datagrams dropped")
        self.assertGreater(dropped, 10)
        self.assertEqual((result["echoed"], result["wrong"], result["receipts"]), (200, 0, 200))
        self.assertEqual(result["ending"], "closed by this end")
        # There and back through two shifts, so this includes the real library's error.
        self.assertLess(result["worst_timestamp_ms"], 30)

    def test_as_client(self):
        for version in 6, 10, 11:
            with self.subTest(version=version):
                self.exchange("client", version)

    def test_as_server(self):
        for version in 6, 10, 11:
            with self.subTest(version=version):
                self.exchange("server", version, "plain" if version == 10 else "cookie")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    enter_private_network()
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
