"""The proxy checks its computer's clock, which libfaketime sets wrong, against a real chrony."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import program

CHRONYD = shutil.which("chronyd", path=os.environ["PATH"] + ":/usr/sbin")


@contextlib.contextmanager
def chrony(*settings):
    """A time server on loopback that has no sources and leaves the system's clock alone. Gives its port."""
    port = program.free_port()
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"port {port}", "bindaddress 127.0.0.1", "allow 127.0.0.1", "cmdport 0", "bindcmdaddress /"]
        config = Path(folder, "chrony.conf")
        config.write_text("\n".join([*lines, f"pidfile {folder}/pid", *settings]) + "\n")
        with subprocess.Popen([CHRONYD, "-4", "-x", "-d", "-U", "-f", config], stderr=subprocess.DEVNULL) as server:
            try:
                yield port
            finally:
                server.terminate()


def first_word_on_the_clock(port, clock_error_s=0):
    library = subprocess.check_output(["faketime", "-f", "+0", "printenv", "LD_PRELOAD"], text=True).strip()
    environment = {**os.environ, "LD_PRELOAD": library, "FAKETIME": f"{clock_error_s:+}", "DONT_FAKE_MONOTONIC": "1"}
    environment["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    with program.udp_socket() as server:
        arguments = ["--listen", "127.0.0.1:0", "--server", f"127.0.0.1:{server.getsockname()[1]}"]
        arguments += ["--ntp", f"127.0.0.1:{port}"]
        with program.started("proxy", *arguments, ready="time server", env=environment) as proxy:
            return proxy.greeting.splitlines()[-1]


@unittest.skipUnless(CHRONYD and shutil.which("faketime"), "chrony or faketime is not installed")
class TimeServer(unittest.TestCase):
    def test_a_slow_clock_is_measured(self):
        with chrony("local stratum 3") as port:
            said = first_word_on_the_clock(port, -0.25)
        self.assertAlmostEqual(int(re.search(r"clock is (\d+) ms slow", said)[1]), 250, delta=50)

    def test_a_server_that_does_not_know_the_time_is_not_believed(self):
        with chrony() as port:
            self.assertIn("does not know the time", first_word_on_the_clock(port))


if __name__ == "__main__":
    program.main()
