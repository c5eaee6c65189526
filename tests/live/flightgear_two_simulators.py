"""Two real FlightGear simulators see each other through `flockwire serve`: position, properties and chat.

    python3 tests/live/flightgear_two_simulators.py build/release/flockwire

It needs Debian's packages flightgear and xvfb, 3 GB of memory and about two minutes. All runs in a network namespace
of its own. To skip FlightGear's slow first start, set NAVDATA to the navdata_*.cache file of an earlier run.
"""

import contextlib
import math
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import program  # noqa: E402
from pilots import Server, position  # noqa: E402

QUIET = ("--geometry=160x120 --disable-terrasync --disable-real-weather-fetch --disable-sound --disable-ai-traffic "
         "--disable-splash-screen --disable-random-objects --disable-random-vegetation --disable-random-buildings "
         "--disable-clouds --disable-clouds3d --disable-save-on-exit --timeofday=noon --wind=0@0 "
         "--prop:/sim/rendering/shaders/quality-level=0 --prop:/sim/frame-rate-throttle-hz=30").split() + [
    f"--prop:/sim/rendering/draw-mask/{part}=false" for part in ("terrain", "aircraft", "models", "clouds")]


def launch(stack, command, **options):
    process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, **options))
    stack.callback(process.kill)
    return process


class Simulator:
    """A FlightGear over the open sea, and its property tree."""

    def __init__(self, stack, server, display, callsign, port, *arguments):
        self.callsign = callsign
        home = server.folder / callsign
        home.mkdir()
        if os.environ.get("NAVDATA"):
            shutil.copy(os.environ["NAVDATA"], home)
        environment = {**os.environ, "DISPLAY": display, "FG_HOME": home, "HOME": home, "DBUS_FATAL_WARNINGS": "0",
                       "LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1", "PATH": os.environ["PATH"] + ":/usr/games"}
        launch(stack, ["fgfs", f"--callsign={callsign}", f"--multiplay=out,10,127.0.0.1,{server.port}",
                       f"--multiplay=in,10,127.0.0.1,{port}", f"--telnet=x,x,100,127.0.0.1,{port},x", *QUIET,
                       "--lat=45.5", "--lon=-30.25", "--altitude=6000", "--heading=70", "--in-air", *arguments],
               env=environment, stdout=subprocess.DEVNULL)

        def connect():
            with contextlib.suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", port), timeout=300)
        self.tree = stack.enter_context(stack.enter_context(program.wait_for(connect, 600)).makefile("rwb", 0))
        self.tree.write(b"data\r\n")
        program.wait_for(lambda: self.get("/sim/signals/fdm-initialized") == "true", 600)

    def get_all(self, *paths):
        self.tree.write("".join(f"get {path}\r\n" for path in paths).encode())
        return [self.tree.readline().decode().strip() for _ in paths]

    def get(self, path):
        return self.get_all(path)[0]

    def set(self, path, value):
        verb = {str: "set", int: "seti", float: "setd"}[type(value)]
        self.tree.write(f"{verb} {path} {value}\r\n".encode())

    def find(self, callsign):
        """The branch of the tree that shows another aircraft."""
        for branch in (f"/ai/models/multiplayer[{slot}]" for slot in range(10)):
            if self.get_all(f"{branch}/valid", f"{branch}/callsign") == ["true", callsign]:
                return branch
        return None

    def place_m(self, branch=""):
        names = ("latitude-deg", "longitude-deg", "altitude-ft")
        lat, lon, alt = map(float, self.get_all(*(f"{branch}/position/{name}" for name in names)))
        return lat * 111_140, lon * 78_160, alt * 0.3048


class TwoSimulators(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = cls.enterClassContext(contextlib.ExitStack())
        cls.server = Server(stack)
        cls.server.port, cls.server.endpoint = 5000, ("127.0.0.1", 5000)
        cls.server.start()
        screen = launch(stack, "Xvfb -displayfd 1 -screen 0 320x240x24 -nolisten tcp -nolisten unix".split(),
                        stdout=subprocess.PIPE, text=True)
        display = ":" + screen.stdout.readline().strip()
        cls.alpha = Simulator(stack, cls.server, display, "ALPHA", 5010, "--aircraft=c172p", "--vc=100")
        cls.bravo = Simulator(stack, cls.server, display, "BRAVO", 5011, "--aircraft=ufo")
        cls.bravo.set("/controls/engines/engine/throttle", 0.03)

    def check_both_ways(self, number):
        for sender, viewer in (self.alpha, self.bravo), (self.bravo, self.alpha):
            branch = program.wait_for(lambda: viewer.find(sender.callsign), 60)
            values = {"sim/multiplay/chat": f"Check {number} from {sender.callsign}",
                      "sim/multiplay/generic/float[39]": number + 0.25, "sim/multiplay/generic/short[79]": -number}
            for path, value in values.items():
                sender.set("/" + path, value)
            paths, expected = [f"{branch}/{path}" for path in values], list(map(str, values.values()))
            with contextlib.suppress(AssertionError):
                program.wait_for(lambda: viewer.get_all(*paths) == expected, 30)
            self.assertEqual(viewer.get_all(*paths), expected)
            # FlightGear shows others about 0.1 s late, and each reading takes a frame: at 60 m/s, some 10 m.
            apart_m = min(math.dist(sender.place_m(), viewer.place_m(branch)) for _ in range(10))
            print(f"{viewer.callsign} shows {sender.callsign} {apart_m:.1f} m from where it is, with its chat")
            self.assertLess(apart_m, 30)

    def test_1_on_a_quiet_server(self):
        self.check_both_ways(1)
        self.assertEqual([row["trouble"] for row in self.server.rows("pilots")], ["", ""])

    def test_2_on_a_server_that_batches_and_pads(self):
        done = threading.Event()

        def crowd():
            """A hundred far away keep the server busy. Four nearby differ in size, and end in a number to look for."""
            with program.udp_socket() as sock:
                while not done.wait(0.1):
                    for i in range(4):
                        records = struct.pack(f">HH{100 + 7 * i}sII", 10100, 100 + 7 * i, b"x" * 200, 10300, 70 + i)
                        sock.sendto(position(f"NEAR{i}", records=records), self.server.endpoint)
                    for i in range(100):
                        sock.sendto(position(f"FAR{i}", place=(6.4e6, i, 0)), self.server.endpoint)

        thread = threading.Thread(target=crowd)
        thread.start()
        try:
            program.wait_for(lambda: self.server.stat("flightgear_padding_bytes_total") > 0)
            time.sleep(2)
            self.check_both_ways(2)
            for viewer in self.alpha, self.bravo:
                for i in range(4):
                    branch = program.wait_for(lambda: viewer.find(f"NEAR{i}"))
                    program.wait_for(lambda: viewer.get(f"{branch}/sim/multiplay/generic/int[0]") == str(70 + i))
            print(self.server.stat("flightgear_padding_bytes_total"), "bytes of padding were sent")
        finally:
            done.set()
            thread.join()


if __name__ == "__main__":
    program.enter_private_network()
    program.main()
