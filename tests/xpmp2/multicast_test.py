"""The program on real multicast: this host has one interface to each of two other network namespaces."""

import contextlib
import json
import math
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import peers
import program
from peers import FlightGear, XPlane, details_message
from program import wait_for

LEFT, RIGHT = "to-left (192.0.2.17)", "to-right (192.0.2.33)"


def setUpModule():
    subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)
    for number, name in enumerate(("left", "right"), 1):
        peers.add_lan(name, number)
    wait_for(lambda: peers.is_up("to-left") and peers.is_up("to-right"))


def in_namespace(name):
    return ["ip", "netns", "exec", name]


class OnLan(unittest.TestCase):
    def setUp(self):
        self.stack = self.enterContext(contextlib.ExitStack())
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.isolated = {"cwd": self.folder, "env": {"HOME": str(self.folder), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}}
        self.left = self.stack.enter_context(XPlane("left"))
        self.right = self.stack.enter_context(XPlane("right"))

    def start(self, *arguments, **options):
        return self.stack.enter_context(program.started(*arguments, **self.isolated, **options))

    def serve(self, *flags, port=5000, config=""):
        file = self.folder / f"{port}.toml"
        file.write_text(config)
        return self.start("serve", "--xpmp2", "--bind", "127.0.0.1", "--port", port, "--native-port", 0,
                          "--http-port", 0, "--state-dir", self.folder / str(port), "--config", file, *flags,
                          ready="flockwire is ready")

    def pilot(self, callsign=b"ALPHA", port=5000):
        pilot = self.stack.enter_context(FlightGear(callsign, port))
        pilot.report()
        return pilot

    def fly(self, pilots, ticks):
        """The left X-Plane sends RYR12XY north at 55.6 m/s, while the pilots report."""
        start = time.monotonic()
        for tick in range(ticks):
            self.left.send(details_message(b"RYR12XY (B738)", lat=50 + tick * 1e-4))
            for pilot in pilots:
                pilot.callsigns()
            time.sleep(max(start + 0.2 * (tick + 1) - time.monotonic(), 0))


class Bridge(OnLan):
    def test_a_pilot_reaches_both_lans_once_someone_calls(self):
        server = self.serve()
        self.assertIn(f"239.255.1.1:49788 on {LEFT}, {RIGHT}", server.greeting)
        pilot = self.pilot()
        self.assertEqual(self.left.messages(peers.SETTINGS, 0.5), [])
        self.left.call()
        for x_plane in (self.left, self.right):
            record = wait_for(lambda: pilot.report() or x_plane.details())[0]
            alt_ft, lat, lon, pitch, heading, roll = struct.unpack_from("<fddhHh", record, 60)
            self.assertLess(math.dist(peers.to_ecef(lat, lon, alt_ft * 0.3048), peers.to_ecef(50, 8.5, 500)), 0.01)
            self.assertEqual((pitch, heading, roll), (0, 7000, 0))
            self.assertEqual((record[4:8], peers.text(record[34:57])), (b"C172", "ALPHA"))
            self.assertEqual((record[246], record[248]), (255, 128), "gear and flaps")
            self.assertEqual(len(x_plane.messages(peers.SETTINGS)), 1)
        server.terminate()
        self.assertEqual(wait_for(lambda: self.right.messages(peers.REMOVAL))[0][8:], record[:4])

    def test_lan_traffic_reaches_flightgear_with_a_velocity(self):
        self.serve(config='[xpmp2.models]\n"B738/RYR" = "AI/Aircraft/738/738-Ryanair.xml"\n')
        pilot = self.pilot()
        self.fly([pilot], 6)
        self.assertEqual(pilot.callsigns(), {"RYR12XY"})
        first = pilot.seen[0]
        self.assertEqual(peers.text(first[32:128]), "AI/Aircraft/738/738-Ryanair.xml")
        self.assertLess(math.dist(struct.unpack_from(">3d", first, 144), peers.to_ecef(50.0001, 8.5, 914.4)), 12)
        self.assertLess(math.dist(struct.unpack_from(">3f", first, 168), peers.rotation_vector(50, 8.5, 0)), 1e-4)
        speeds = [math.dist(struct.unpack_from(">3f", data, 180), (55.6, 0, 0)) for data in pilot.seen]
        self.assertLess(min(speeds), 0.1)
        self.assertIn(struct.pack(">Hh", 201, 32767), first[232:], "gear down")

    def test_two_bridges_echo_nothing(self):
        self.serve()
        self.serve(port=6000)
        alpha, bravo = self.pilot(), self.pilot(b"BRAVO", 6000)
        self.fly([alpha, bravo], 10)
        self.assertEqual(alpha.callsigns(), {"BRAVO", "RYR12XY"})
        self.assertEqual(bravo.callsigns(), {"ALPHA", "RYR12XY"})
        self.assertEqual(self.left.labels(), {"ALPHA", "BRAVO"})
        self.assertEqual(len({(data[2:4], data[8:12]) for data in self.left.messages(peers.POSITION)}), 2)

    def test_lan_traffic_goes_to_a_relay_only_if_asked(self):
        for port, asked, expected in ((5000, "false", {"ALPHA"}), (6000, "true", {"ALPHA", "RYR12XY"})):
            with self.subTest(asked=asked), program.udp_socket() as relay:
                relays = f'[flightgear]\nrelays = ["127.0.0.1:{relay.getsockname()[1]}"]\nhub = true\n'
                self.serve(port=port, config=f"{relays}[xpmp2]\nrelay = {asked}\n")
                self.fly([self.pilot(port=port)], 8)
                relay.setblocking(False)
                relayed = set()
                with contextlib.suppress(BlockingIOError):
                    while True:
                        relayed.add(peers.text(relay.recv(2048)[24:32]))
                self.assertEqual(relayed, expected)

    def test_a_chosen_interface_is_the_only_one(self):
        self.assertIn(f"49788 on {RIGHT}\n", self.serve("--xpmp2-interface", "to-right").greeting)
        pilot = self.pilot()
        self.fly([pilot], 3)
        self.right.call()
        wait_for(lambda: pilot.report() or self.right.labels())
        self.assertEqual((pilot.callsigns(), self.left.waiting()), (set(), []))

    def test_preferences_choose_ipv6_and_a_missing_interface_is_forgiven(self):
        (self.folder / "XPMP2.prf").write_bytes(b"remoteMCGroup ff03::49:707\r\nremoteSendIntf Ethernet 2\r\n")
        greeting = self.serve().greeting
        self.assertIn("no running interface 'Ethernet 2'", greeting)
        self.assertIn("[ff03::49:707]:49788 on to-left (2001:db8:1::1), to-right (2001:db8:2::1)", greeting)
        pilot = self.pilot()
        with XPlane("right", peers.GROUP_V6) as x_plane:
            wait_for(lambda: pilot.report() or x_plane.call() or x_plane.labels(0.2) == {"ALPHA"})

    def test_preferences_can_forbid_sending_and_a_reload_can_overrule_them(self):
        (self.folder / "XPMP2.prf").write_text("remoteSupport off\n")
        server = self.serve()
        pilot = self.pilot()
        self.fly([pilot], 4)
        self.assertEqual((pilot.callsigns(), self.left.labels()), ({"RYR12XY"}, set()))
        (self.folder / "5000.toml").write_text("[xpmp2]\nto_lan = true\n")
        server.send_signal(signal.SIGHUP)
        wait_for(lambda: pilot.report() or self.left.call() or self.left.labels(0.2) == {"ALPHA"})

    def test_mistakes_are_named(self):
        file = self.folder / "bad.toml"
        file.write_text('[xpmp2]\ngroup = "192.0.2.1"\n[xpmp2.types]\nufo = "flying saucer"\n')
        mistakes = program.run("serve", "--check", "--config", file, status=1, **self.isolated).stderr
        self.assertRegex(mistakes, r"bad.toml:2.*multicast group")
        self.assertRegex(mistakes, r"bad.toml:4.*ICAO type")

    @program.needs_shared
    def test_the_reference_decoder_reads_our_sender(self):
        self.serve("--demo")
        capture = self.folder / "ours.pcap"
        self.left.call()
        wait_for(lambda: len(self.left.messages(peers.POSITION)) >= 5)
        with capture.open("wb") as file:
            file.write(struct.pack("<I2H4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
            for _, data in self.left.heard:
                packet = struct.pack(">BxH5xB10x3H2x", 0x45, 28 + len(data), 17, peers.PORT, peers.PORT, 8 + len(data))
                file.write(struct.pack("<4I", 0, 0, *[len(packet + data)] * 2) + packet + data)
        decoder = [sys.executable, "-B", program.SHARED / "tools/xpmp2_decode.py", capture]
        self.assertNotIn(b'"error"', subprocess.check_output(decoder))
        states = [json.loads(line) for line in subprocess.check_output([*decoder, "--state"]).splitlines()]
        self.assertEqual({state["label"] for state in states}, {"DEMO1", "DEMO2", "DEMO3", "DEMO4"})
        self.assertGreaterEqual(len(states), 24)


if __name__ == "__main__":
    program.enter_private_network()
    program.main()
