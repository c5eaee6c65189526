"""A live exchange between our region server and node-metaverse's Circuit, on loopback through 10% loss each way.

    python3 tests/live/lludp_node_metaverse.py build/release/bin/lludp_live_server NODE_METAVERSE_FOLDER

It needs Node.js and the npm package @caspertech/node-metaverse 0.8.16; docs/lludp.md says how to install that.
"""

import json
import random
import socket
import subprocess
import sys
import time
from pathlib import Path

CHATS = 300
LOSS = 0.1


def relay(sock, server_address, processes):
    """Pass datagrams between the server and whoever else calls, until the processes end. Return the counts."""
    chance = random.Random(1)
    counts = {"passed": 0, "dropped": 0}
    client_address = None
    deadline = time.monotonic() + 100
    while any(process.poll() is None for process in processes):
        assert time.monotonic() < deadline, "the exchange did not finish"
        try:
            datagram, source = sock.recvfrom(9000)
        except TimeoutError:
            continue
        if source != server_address:
            client_address = source
        lost = chance.random() < LOSS
        counts["dropped" if lost else "passed"] += 1
        if not lost:
            sock.sendto(datagram, client_address if source == server_address else server_address)
    return counts


def main(server_program, peer_folder):
    pipes = {"stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([server_program], **pipes)]
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sock:
            sock.bind(("127.0.0.1", 0))
            sock.settimeout(0.1)
            server_address = ("127.0.0.1", int(processes[0].stdout.readline()))
            script = Path(__file__).with_name("lludp_client.js")
            command = ["node", script, peer_folder, str(sock.getsockname()[1]), str(CHATS)]
            processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, **pipes))
            link = relay(sock, server_address, processes)
    finally:
        for process in processes:
            process.kill()
    complaints = processes[1].stderr.read()
    assert not complaints, f"node-metaverse complained:\n{complaints}"
    server, client = (json.load(process.stdout) for process in processes)
    print("link", link, "\nserver", server)

    numbers = list(range(1, CHATS + 1))
    assert client["region"] == "Live test\0"
    assert sorted(client["echoes"]) == sorted(f"chat {number}" for number in numbers)
    assert sorted(client["objects"]) == numbers
    assert (server["ending"], server["joined"], server["pinged"]) == ("logged out", True, True)
    assert (server["chats"], server["acknowledged"], server["malformed"]) == (CHATS, 2 * CHATS, 0)
    assert server["resent"] > 0 and server["duplicates"] > 0, "the loss did not bite"
    print("passed")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
