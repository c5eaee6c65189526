"""track and summary."""

import csv
import io
import json
import random
import unittest
from xml.etree import ElementTree

import pcap
from program import main, run

NASTY = b'=a,"<&\\'


def output(command, messages, *options):
    return run(command, "-", *options, input=pcap.capture(messages), text=False).stdout.decode()


def rows(messages, *options):
    return list(csv.DictReader(io.StringIO(output("track", messages, *options))))


class Track(unittest.TestCase):
    def test_frames_are_even_and_the_lead_moves_what_is_shown(self):
        for lead in (0.12, -3):
            found = rows(pcap.straight_flight(b"LEAD", 10), "--rate", 30, "--lead", lead)
            self.assertEqual([row["time"] for row in found], [f"{pcap.EPOCH + i / 30:.6f}" for i in range(298)])
            self.assertAlmostEqual(float(found[240]["y"]), 200 * (8 + lead), delta=0.05)
            self.assertEqual(found[240]["basis"], "predicted" if lead > 0 else "interpolated")

    def test_later_packets_never_change_earlier_rows(self):
        rng = random.Random(1)
        flight = sorted((time + rng.expovariate(50), message) for time, message in pcap.straight_flight(b"LEAD", 10))
        half = rows(flight[:50])
        self.assertEqual(rows(flight)[: len(half)], half)

    def test_an_aircraft_comes_to_rest_and_vanishes(self):
        found = [
            row for row in rows(pcap.straight_flight(b"A", 1) + pcap.straight_flight(b"B", 15)) if row["id"] == "A"
        ]
        self.assertEqual((len(found), found[-1]["basis"]), (109, "stale"))

    def test_names_stay_text_in_every_format(self):
        flight = [(time, pcap.position(NASTY, time, model=b"a/<b>,\n.xml")) for time in (0, 0.1, 0.2)]
        self.assertEqual(rows(flight)[0]["id"], "'" + NASTY.decode())

        acmi = output("track", flight, "--format", "acmi").splitlines()
        self.assertEqual(
            acmi[:3], ["FileType=text/acmi/tacview", "FileVersion=2.2", "0,ReferenceTime=2023-11-14T22:13:20Z"]
        )
        self.assertEqual(acmi[4], "#0.0000")
        self.assertTrue(acmi[5].startswith("1,T=0.00000000|0.00000000|21863.000|"), acmi[5])
        self.assertTrue(acmi[5].endswith('Name=<b>\\,/x0a,Pilot==a\\,"<&/,CallSign==a\\,"<&/'), acmi[5])

        kml = ElementTree.fromstring(output("track", flight, "--format", "kml"))
        self.assertEqual(kml.find(".//{*}name").text, NASTY.decode())
        self.assertEqual([coord.text for coord in kml.findall(".//{*}coord")], ["0.00000000 0.00000000 21863.000"] * 3)


class Summary(unittest.TestCase):
    def test_it_measures_the_link_and_counts_forwarded_copies_once(self):
        rng, messages = random.Random(2), []
        for time, message in pcap.straight_flight(b"LEAD", 100):
            if rng.random() > 0.05:
                arrival = time * (1 - 150e-6) + rng.expovariate(1 / 0.004)
                messages += [
                    (arrival, message),
                    (arrival + 1e-4, message, 5000, 5011),
                    (arrival + 2e-4, message, 5000, 5012),
                ]
        found = json.loads(output("summary", messages, "--format", "jsonl"))
        self.assertEqual((found["id"], found["updates"]), ("LEAD", len(messages) / 3))
        self.assertAlmostEqual(found["rate_hz"], 10, delta=0.01)
        self.assertAlmostEqual(found["loss"], 1 - len(messages) / 3000, delta=0.002)
        self.assertAlmostEqual(found["jitter_s"], 0.004, delta=0.001)
        self.assertAlmostEqual(found["drift_ppm"], 150, delta=3)
        self.assertIn("LEAD", output("summary", messages))


if __name__ == "__main__":
    main()
