"""/api/entities, /metrics and /healthz."""

import contextlib
import json
import re
import socket
import unittest

from pilots import PLACE, Pilot, position, wait_until_seen
from program import main, run, wait_for
from web import Site


class Routes(unittest.TestCase):
    def setUp(self):
        self.stack = self.enterContext(contextlib.ExitStack())
        self.site = Site(self.stack)
        self.pilots = Pilot('"<b>\\', self.site.endpoint), Pilot("B", self.site.endpoint)

    def test_entities_and_metrics_follow_the_traffic(self):
        self.assertEqual(self.site.get("api/entities"), (200, "[]"))
        wait_until_seen(*self.pilots)
        entities = wait_for(lambda: [e for e in json.loads(self.site.get("api/entities")[1]) if e["id"] == '"<b>\\'])
        self.assertEqual((entities[0]["protocol"], tuple(entities[0]["ecef_m"])), ("flightgear", PLACE))
        self.assertAlmostEqual(entities[0]["lat_deg"], 45.512056, delta=2e-6)

        lines = self.site.get("metrics")[1].splitlines()
        families = [line.split()[2] for line in lines if line.startswith("# TYPE")]
        self.assertEqual(len(families), len(set(families)))
        for line in lines:
            self.assertRegex(
                line, r'^(# (HELP|TYPE) flockwire_\w+ .+|flockwire_\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [-+.e\d]+)$'
            )
        self.assertTrue(any(re.match(r"flockwire_flightgear_\w+_total.* [1-9]", line) for line in lines))

    def test_terminal_controls_in_names_are_escaped(self):
        name = "\x9b\u202eA"
        Pilot(name, self.site.endpoint).send()
        self.pilots[1].socket.sendto(position("ABCD").replace(b"ABCD", b"\xff\xfe\0\0"), self.site.endpoint)
        wait_for(lambda: len(json.loads(self.site.get("api/entities")[1])) == 2)
        for path in ("api/entities", "page/status", "page/link/1", "page/link/2", "metrics"):
            text = self.site.get(path)[1]
            self.assertTrue(text.isascii() and text.replace("\n", "").isprintable(), ascii(text))
        names = {entity["id"] for entity in json.loads(self.site.get("api/entities")[1])}
        self.assertEqual(names, {name, "\ufffd\ufffd"})

    def test_it_is_read_only_and_keeps_addresses_to_itself(self):
        self.assertEqual(self.site.get("healthz"), (200, "ok\n"))
        self.assertEqual(self.site.get("api/entities", "POST")[0], 405)
        for path in ("../../etc/passwd", "page/close-view", "page/link/x"):
            self.assertEqual(self.site.get(path)[0], 404)
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", self.site.http_port))
        self.pilots[1].socket.sendto(b"rubbish", self.site.endpoint)
        wait_until_seen(*self.pilots)
        wait_for(lambda: "too_short" in self.site.get("page/status")[1])
        self.assertIn("received", self.site.get("page/link/1")[1])
        self.assertNotIn(
            "127.0.0.1", "".join(self.site.get(path)[1] for path in ("page/status", "page/link/1", "api/entities"))
        )

    def test_forwarding_goes_on_while_viewers_leave_requests_unfinished(self):
        for _ in range(20):
            self.stack.enter_context(socket.create_connection(("127.0.0.1", self.site.http_port))).sendall(
                b"GET /api/ent"
            )
        wait_until_seen(*self.pilots)
        self.assertEqual(self.site.get("healthz")[0], 200)

    def exchange(self, request):
        with socket.create_connection(("127.0.0.1", self.site.http_port)) as viewer:
            viewer.sendall(request + b"\r\n\r\n")
            head, body = viewer.makefile("rb").read().decode().split("\r\n\r\n", 1)
        status, *fields = head.split("\r\n")
        return int(status.split()[1]), dict(field.split(": ", 1) for field in fields), body

    def test_methods_and_headers(self):
        headers = {
            "Cache-Control": "no-cache",
            "Connection": "close",
            "Content-Length": "3",
            "Content-Security-Policy": "default-src 'self'; img-src 'self' data:",
            "Content-Type": "text/plain; charset=utf-8",
            "X-Content-Type-Options": "nosniff",
        }
        for request in (b"/healthz HTTP/1.0", b"/%68ealthz?a=%zz HTTP/1.1", b"/healthz HTTP/1.1\r\nRange: bytes=1-1"):
            self.assertEqual(self.exchange(b"GET " + request), (200, headers, "ok\n"))
        self.assertEqual(self.exchange(b"HEAD /healthz HTTP/1.1"), (200, headers, ""))
        status, fields, _ = self.exchange(b"PUT / HTTP/1.1\r\nContent-Length: 99999999")
        self.assertEqual((status, fields["Allow"]), (405, "GET, HEAD"))
        for request, status in [(b"GET /% HTTP/1.1", 404), (b"rubbish", 400), (b"FLY / HTTP/1.1", 400)]:
            self.assertEqual(self.exchange(request)[0], status)

    def test_a_request_without_end_is_cut_off(self):
        with socket.create_connection(("127.0.0.1", self.site.http_port)) as viewer:
            with self.assertRaises(ConnectionError):
                viewer.sendall(b"GET / HTTP/1.1\r\n" + b"X-Padding: %s\r\n" % bytes(b"x" * 1000) * 50_000)

    def test_a_viewer_that_trickles_is_cut_off(self):
        with socket.create_connection(("127.0.0.1", self.site.http_port)) as viewer:
            viewer.sendall(b"GET / HTTP/1.1\r\nX: ")
            with self.assertRaises(ConnectionError):
                wait_for(lambda: viewer.sendall(b"x"))

    def test_a_port_that_was_asked_for_and_is_taken_stops_the_server(self):
        done = run("serve", "--bind", "127.0.0.1", "--port", 0, "--http-port", self.site.http_port, status=1)
        self.assertIn("in use", done.stderr)


if __name__ == "__main__":
    main()
