"""Plays examples/arena with no display over a bad link, in virtual time, and decodes its recording."""

import json
import os
import subprocess
import sys
import tempfile
import unittest

import program

ARENA = sys.argv.pop(2)
HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"}


class ArenaTest(unittest.TestCase):
    def test_hits_count_and_the_recording_decodes(self):
        with tempfile.TemporaryDirectory() as folder:
            capture = f"{folder}/arena.pcap"
            subprocess.run([ARENA, "--simulate", "8", "--bots", "2", "--bad-link", "--record", capture],
                           env=os.environ | HEADLESS, check=True, timeout=200)
            template = program.ROOT / "examples" / "arena" / "arena.msg"
            decoded = program.run("decode", capture, "--template", template, "--format", "jsonl")
        records = [json.loads(line) for line in decoded.stdout.splitlines()]
        payloads = {record["kind"]: record.get("payload") or record["custom"]
                    for record in records if "payload" in record or "custom" in record}
        self.assertEqual(set(payloads["input"]["blocks"]["Stick"][0]), {"East", "North", "Aim", "Fire"})
        self.assertEqual(payloads["message"]["type"], "Shot")
        self.assertIn(payloads["entity"]["blocks"]["State"][0]["Health"], range(1, 6))


if __name__ == "__main__":
    program.main()
