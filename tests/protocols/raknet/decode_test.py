"""`flockwire decode` on captures of the real RakNet library."""

import json
import struct
import tempfile
import unittest
from pathlib import Path

from program import DATA, SHARED, main, needs_shared, run


def decode(path):
    return [json.loads(line) for line in run("decode", path, "--format", "jsonl").stdout.splitlines()]


def without_stamp(text):
    return text[18:] if text.startswith("1b") else text


def decode_edited(name, edit):
    """The application messages of a capture after `edit` has changed its list of packets."""
    data = (DATA / "raknet" / name).read_bytes()
    packets, offset = [], 24
    while offset < len(data):
        end = offset + 16 + struct.unpack_from("<I", data, offset + 8)[0]
        packets.append(data[offset:end])
        offset = end
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(data[:24] + b"".join(edit(packets)))
        return [message for message in decode(path) if "hex" in message]


class Decode(unittest.TestCase):
    def check_folder(self, folder):
        captures = sorted(folder.glob("*.pcap"))
        self.assertTrue(captures)
        for capture in captures:
            facts = json.loads(capture.with_suffix(".json").read_text())
            messages = decode(capture)
            self.assertEqual({message["protocol"] for message in messages}, {"raknet"})
            self.assertFalse([message for message in messages if "error" in message])
            for side in "server", "client":
                got = [without_stamp(message["hex"]) for message in messages
                       if "hex" in message and (message["src_port"] == facts["server"]["port"]) == (side == "client")]
                wanted = [without_stamp(entry.get("correct_hex") or entry["hex"])
                          for entry in facts["delivered"] if entry["to"] == side]
                self.assertEqual(got, wanted, f"{capture.name} at the {side}")

    def test_prints_what_was_delivered(self):
        self.check_folder(DATA / "raknet")

    @needs_shared
    def test_prints_what_was_delivered_in_every_capture(self):
        self.check_folder(SHARED / "raknet" / "captures")

    def test_names_the_handshake_and_the_fields_of_a_mine(self):
        messages = decode(DATA / "raknet" / "mine.pcap")
        self.assertEqual([message["message"] for message in messages[:5]],
                         ["open_request_1", "open_reply_1", "open_request_2", "open_reply_2", "connection_request"])
        mine = next(message for message in messages if "hex" in message)
        self.assertEqual((mine["id"], mine["timestamp_ms"], mine["reliability"], mine["channel"], mine["src_port"]),
                         (134, 232, "RELIABLE_ORDERED", 0, 60001))

    def test_does_not_print_passwords(self):
        self.assertNotIn("barley", run("decode", DATA / "raknet" / "wrong_password.pcap").stdout)

    def test_a_capture_may_start_in_the_middle(self):
        whole = decode_edited("lossy.pcap", lambda packets: packets)
        late = decode_edited("lossy.pcap", lambda packets: packets[len(packets) // 2:])
        self.assertLessEqual({message["hex"] for message in whole[-50:]}, {message["hex"] for message in late})

    def test_a_capture_of_one_datagram_is_read(self):
        for whole in decode_edited("mine.pcap", lambda packets: packets):
            alone = decode_edited("mine.pcap", lambda packets: [packets[whole["frame"] - 1]])
            self.assertIn(whole["hex"], [message["hex"] for message in alone])

    def test_a_packet_that_the_capture_missed_holds_up_nothing(self):
        whole = decode_edited("mine.pcap", lambda packets: packets)
        missed = whole[0]["frame"]
        rest = decode_edited("mine.pcap", lambda packets: packets[:missed - 1] + packets[missed:])
        self.assertCountEqual([message["hex"] for message in rest], [message["hex"] for message in whole[1:]])

    def test_what_still_waits_at_the_end_is_printed(self):
        whole = decode_edited("mine.pcap", lambda packets: packets)
        port, missed = whole[0]["src_port"], whole[0]["frame"]
        frames = {m["frame"] for m in decode(DATA / "raknet" / "mine.pcap") if m["src_port"] == port} - {missed}
        rest = decode_edited("mine.pcap", lambda packets: [packets[frame - 1] for frame in sorted(frames)])
        self.assertEqual(len(rest), sum(m["src_port"] == port and m["frame"] != missed for m in whole))
        self.assertTrue(rest)

    def test_copies_are_printed_once_but_a_second_session_is_printed_again(self):
        self.assertEqual(len(decode_edited("mine.pcap", lambda packets: [p for p in packets for _ in range(2)])), 5)
        self.assertEqual(len(decode_edited("mine.pcap", lambda packets: packets * 2)), 10)


if __name__ == "__main__":
    main()
