#!/usr/bin/python3
"""Our RakNet peer as client and as server against go-raknet, by default and with bedrock_profile().

Needs Linux with network namespaces, and raknet_echo.go built against go-raknet somewhere:

    tests/live/raknet_go.py build/dev/bin/raknet_live_peer SOMEWHERE/raknet_echo
"""

import contextlib
import json
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from program import PROGRAM, enter_private_network, free_port  # noqa: E402

SETTINGS = "11", "bedrock"


class Live(unittest.TestCase):
    def exchange(self, our_role, setting, count):
        port = str(free_port())
        with contextlib.ExitStack() as stack:
            theirs = stack.enter_context(subprocess.Popen([ECHO, "client" if our_role == "server" else "server", port]))
            stack.callback(theirs.kill)
            ours = [subprocess.Popen([PROGRAM, our_role, port, setting, "cookie"], stdout=subprocess.PIPE)
                    for _ in range(count)]
            results = [json.loads(process.communicate()[0]) for process in ours]
        # go-raknet shifts no timestamps, so their error is not judged.
        outcomes = [(result["echoed"], result["wrong"], result["ending"]) for result in results]
        good = outcomes.count((200, 0, "closed by this end"))
        print(f"{our_role}, {setting}: {good} of {count} had every message echoed once")
        self.assertEqual(good, count, outcomes)

    def test_as_clients(self):
        for setting in SETTINGS:
            with self.subTest(setting=setting):
                self.exchange("client", setting, 40)

    def test_as_server(self):
        for setting in SETTINGS:
            with self.subTest(setting=setting):
                self.exchange("server", setting, 1)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    ECHO = sys.argv[2]
    enter_private_network()
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
