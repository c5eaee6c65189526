"""A real nats-server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pilots
import program

NATS_SERVER = shutil.which("nats-server", path=os.environ.get("PATH", "") + ":/usr/sbin")


class Nats:
    def __init__(self, stack, config="jetstream { store_dir: store }"):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.port, self.config, self.process = pilots.free_tcp_port(), config, None
        self.url = f"nats://127.0.0.1:{self.port}"
        stack.callback(self.kill)

    def start(self):
        (self.folder / "nats.conf").write_text(f"listen: 127.0.0.1:{self.port}\n{self.config}\n")
        self.process = subprocess.Popen([NATS_SERVER, "-c", "nats.conf"], cwd=self.folder, stderr=subprocess.DEVNULL)

        def listens():
            assert self.process.poll() is None, "nats-server has ended"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0
        program.wait_for(listens)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def publish(self, subject, payloads):
        with socket.create_connection(("127.0.0.1", self.port), timeout=20) as connection:
            messages = (b"PUB %s %d\r\n%s\r\n" % (subject.encode(), len(payload), payload) for payload in payloads)
            connection.sendall(b'CONNECT {"verbose":false}\r\n' + b"".join(messages) + b"PING\r\n")
            with connection.makefile("rb") as replies:
                assert b"PONG\r\n" in iter(replies.readline, b"")
