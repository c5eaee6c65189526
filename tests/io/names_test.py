"""Names with several addresses, in a network namespace that has its own /etc/hosts."""

import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pilots
import program
from program import run, started

# The namespace has no route to 192.0.2.1, as on a machine without IPv4. At 127.0.0.1, nothing listens.
HOSTS = "192.0.2.1 no-route.test\n::1 no-route.test\n127.0.0.1 no-answer.test\n::1 no-answer.test\n"
NAMES = "no-route.test", "no-answer.test"


class NamesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "hosts").write_text(HOSTS)
        subprocess.run(["mount", "--bind", self.folder / "hosts", "/etc/hosts"], check=True)
        self.addCleanup(subprocess.run, ["umount", "/etc/hosts"], check=True)

    def serve(self, *options, bind="::1"):
        return started("serve", "--demo", "--bind", bind, "--http-port", 0, "--state-dir", self.folder, *options,
                       ready="flockwire is ready")

    def test_native_clients_find_the_address_that_answers(self):
        with self.serve():
            for name in NAMES:
                with started("watch", name, "--format", "jsonl", ready="watching") as watch:
                    self.assertIn("watching [::1]:5003", watch.greeting)
                self.assertIn("DEMO1 appeared", subprocess.check_output([EXAMPLE_CLIENT, name], text=True))

    def test_ipv4_comes_first_and_silence_names_every_address(self):
        with self.serve(bind="::"), started("watch", NAMES[1], "--format", "jsonl", ready="watching") as watch:
            self.assertIn("watching 127.0.0.1:5003", watch.greeting)
        self.assertIn("no answer from 127.0.0.1:5003 or [::1]:5003",
                      run("watch", NAMES[1], "--seconds", 0.5, status=1).stderr)

    def test_the_proxy_finds_the_address_that_answers(self):
        with self.serve():
            for name in NAMES:
                with started("proxy", "--server", name, ready="proxy listening"), program.udp_socket() as simulator:
                    def is_listed():
                        simulator.sendto(pilots.position(name[:7]), ("127.0.0.1", 5001))
                        return name[:7] in pilots.read_list("::1", 5001)
                    program.wait_for(is_listed)

    def test_each_address_of_the_tracker_is_tried(self):
        config = self.folder / "flockwire.toml"
        config.write_text(f'[tracker]\nenabled = true\nhost = "{NAMES[1]}"\nport = 8000\n')
        with socket.create_server(("::1", 8000), family=socket.AF_INET6) as tracker, self.serve("--config", config):
            tracker.settimeout(20)
            connection, peer = tracker.accept()
            connection.close()
            self.assertEqual(peer[0], "::1")


if __name__ == "__main__":
    program.enter_private_network()
    EXAMPLE_CLIENT = sys.argv.pop(2)
    program.main()
