"""A server with every protocol it speaks, while pilots and clients come and go, it is reloaded, it records, and
viewers read its page. It sends from three threads and is in a cluster whose NATS keeps being restarted. A proxy flies
on it too. Run it with scripts/soak."""

import contextlib
import itertools
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import program  # noqa: E402
from nats import Nats  # noqa: E402
from pilots import PLACE, Pilot  # noqa: E402

SERVER, OTHER, PROXY = ("127.0.0.1", 5000), ("127.0.0.1", 5100), ("127.0.0.1", 5005)
ALLOWED_GROWTH = 0.05
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(path):
    with OPENER.open(f"http://127.0.0.1:5004/{path}", timeout=60) as response:
        return response.read().decode()


def resident_mb(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def make_lan():
    """A cable to another namespace, so that multicast has somewhere to come from."""
    subprocess.run(
        "mount -t tmpfs none /run && ip netns add lan && ip link add near type veth peer name far netns lan && "
        "ip addr add 192.0.2.1/24 dev near && ip link set near up && "
        "ip -n lan addr add 192.0.2.2/24 dev far && ip -n lan link set far up",
        shell=True,
        check=True,
    )
    for show in ("ip link show near", "ip -n lan link show far"):
        program.wait_for(lambda: b"state UP" in subprocess.check_output(show.split()))


class Churn:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.rng, self.numbers = random.Random(1), itertools.count()
        self.pilots = [self.new_pilot() for _ in range(40)]
        self.behind_proxy = Pilot("PROXIED", PROXY)
        self.protocols, self.watched, self.proxied = set(), 0, 0

    def new_pilot(self):
        return Pilot(
            f"P{next(self.numbers)}", self.rng.choice([SERVER, SERVER, OTHER]),
            place=tuple(axis + self.rng.uniform(-3e3, 3e3) for axis in PLACE)
        )

    def fly(self):
        if self.rng.random() < 0.2:
            self.pilots[self.rng.randrange(len(self.pilots))] = self.new_pilot()
        for pilot in [*self.pilots, self.behind_proxy]:
            pilot.send()
        self.pilots[0].socket.sendto(b"FGFS" + self.rng.randbytes(self.rng.randrange(300)), SERVER)
        self.pilots[0].socket.sendto(self.rng.randbytes(self.rng.randrange(300)), ("127.0.0.1", 5003))
        self.proxied += len(self.behind_proxy.received())

    def view(self):
        entities = json.loads(get("api/entities"))
        self.protocols |= {entity["protocol"] for entity in entities}
        for path in [
            "",
            "metrics",
            "healthz",
            "page/status",
            "page/close-view",
            *(f"page/link/{e['key']}" for e in entities[:2]),
        ]:
            get(path)

    def watch(self):
        self.watched += program.run("watch", "127.0.0.1:5003", "--format", "jsonl", "--seconds", 5).stdout.count("\n")

    def operate(self):
        self.server.send_signal(signal.SIGHUP)
        program.run("admin", "pilots")
        program.run("admin", "kick", self.pilots[1].callsign, status=None)
        for finished in sorted(self.folder.glob("soak.*.pcap"), key=os.path.getmtime)[:-1]:
            finished.unlink()


def main():
    minutes, under_tsan = float(sys.argv[2]), "--tsan" in sys.argv
    program.enter_private_network()
    make_lan()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(HOME=str(folder), XDG_STATE_HOME=str(folder), TSAN_OPTIONS="exitcode=66")
        log = stack.enter_context((folder / "log").open("w+"))
        nats = Nats(stack).start()
        server = stack.enter_context(
            program.started(
                "serve", "--demo", "--xpmp2", "--record", folder / "soak.pcap", "--rotate-mb", 50, "--threads", 3,
                "--cluster", nats.url, stderr=log
            )
        )
        other = stack.enter_context(program.started("serve", "--port", OTHER[1], "--cluster", nats.url, stderr=log))
        program.wait_for(lambda: (folder / "log").read_text().count("is ready") == 2, 60)
        proxy = stack.enter_context(
            program.started(
                "proxy",
                "--listen",
                "127.0.0.1:5005",
                "--server",
                "127.0.0.1",
                "--record",
                "/dev/null",
                "--overwrite",
                stderr=log,
            )
        )
        stack.enter_context(
            program.started(
                "replay",
                program.DATA / "xpmp2" / "basic.pcap",
                "--to",
                "239.255.1.1:49788",
                "--interface",
                "far",
                "--loop",
                prefix=("ip", "netns", "exec", "lan"),
                stderr=log,
            )
        )
        churn, end, failures = Churn(server, folder), time.monotonic() + 60 * minutes, []

        def repeat(job, pause):
            try:
                while time.monotonic() < end and not failures:
                    job()
                    time.sleep(pause)
            except Exception as error:
                failures.append(f"{job.__name__}: {error!r}")

        memory = []
        jobs = [
            (churn.fly, 0.1),
            (churn.view, 0.5),
            (churn.view, 0.7),
            (churn.watch, 1),
            (churn.operate, 7),
            (lambda: nats.kill() or nats.start(), 23),
            (lambda: memory.append((resident_mb(server), resident_mb(proxy))), 2),
        ]
        threads = [threading.Thread(target=repeat, args=job) for job in jobs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        for process in server, other, proxy:
            process.terminate()
            if process.wait(60) != 0:
                failures.append(f"{process.args[1]} exited with {process.returncode}")
        if failures:
            notable = [line for line in (folder / "log").read_text().splitlines() if " info: " not in line]
            sys.exit("\n".join(notable[:500] + failures))

    print(f"{next(churn.numbers)} pilots; {churn.watched} updates to native clients; {churn.proxied} through the proxy")
    assert churn.protocols >= {"flightgear", "xpmp2"} and churn.watched and churn.proxied, churn.protocols
    quarter = len(memory) // 4
    for name, series in zip(("serve", "proxy"), zip(*memory)):
        by_quarter = [statistics.median(series[i * quarter : (i + 1) * quarter]) for i in range(4)]
        print(f"{name}: resident MB in each quarter:", *(f"{mb:.1f}" for mb in by_quarter))
        assert under_tsan or by_quarter[3] < by_quarter[1] * (1 + ALLOWED_GROWTH), "memory has grown"


if __name__ == "__main__":
    main()
