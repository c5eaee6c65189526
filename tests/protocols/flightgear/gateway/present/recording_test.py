"""A recording of a server that compensates lag holds both directions, and the tools use the originals."""

import contextlib
import json
import struct
import time
import unittest

import program
from pilots import Pilot, Server, wait_until_told

MARK = b"FWRS"


class Recording(unittest.TestCase):
    def test_the_tools_count_each_original_once_and_nothing_else(self):
        server = Server(self.enterContext(contextlib.ExitStack()))
        recording = server.folder / "night.pcap"
        server.write("night.toml", "[flightgear]\nexpire_s = 600\n[pilot_page]\nport = 0")
        server.start("--present", "everyone", "--record", recording, "--config", server.folder / "night.toml")
        lead, wing = Pilot("LEAD", server.endpoint), Pilot("WING", server.endpoint)

        def lead_is_predicted():
            lead.send()
            wing.send()
            time.sleep(0.1)
            return any(got[20:28] == MARK + b"LEAD" and struct.unpack_from(">d", got, 136) != (0.1,)
                       for got in wing.received())

        program.wait_for(lead_is_predicted)
        # The server goes on predicting the leader for a while after it has fallen silent.
        wait_until_told(wing, "Lag compensation is on")
        sent = {row["callsign"]: row["received"] for row in server.rows("pilots")}
        server.admin("stop")
        server.process.wait(20)

        self.assertGreater(recording.read_bytes().count(MARK + b"LEAD"), 10)
        rows = [json.loads(line) for line in program.run("summary", recording, "--format", "jsonl").stdout.splitlines()]
        self.assertEqual({row["id"]: row["updates"] for row in rows}, sent)


if __name__ == "__main__":
    program.main()
