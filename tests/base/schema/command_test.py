"""flockwire schema, as a user runs it."""

import json
import tempfile
import unittest
from pathlib import Path

from program import DATA, ROOT, SHARED, main, needs_shared, run

BUILTIN = ROOT / "templates/lludp.msg"
GAME = DATA / "schema/game.msg"
LINDEN = SHARED / "lludp/templates/viewer-2025.msg"
FIELDS = ("hex", "name", "sequence", "flags", "acks", "blocks", "missing_blocks")
PING = "d0000000070002000100000005" + "01"


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def decode(template, datagrams, *options, status=0):
    return run("schema", "decode", template, *options, input="\n".join(datagrams), status=status)


class Vectors(unittest.TestCase):
    def check_both_ways(self, template, vectors):
        datagrams = [vector["hex"] for vector in vectors]
        decoded = [json.loads(line) for line in decode(template, datagrams).stdout.splitlines()]
        self.assertEqual(len(decoded), len(vectors))
        for got, expected in zip(decoded, vectors):
            self.assertEqual({key: got.get(key) for key in FIELDS}, {key: expected.get(key) for key in FIELDS})
        values = "\n".join(json.dumps({**vector, "hex": None}) for vector in vectors)
        self.assertEqual(run("schema", "encode", template, input=values).stdout.split(), datagrams)
        text = decode(template, datagrams, "--format", "text").stdout
        self.assertEqual(run("schema", "encode", template, input=text).stdout.split(), datagrams)
        return decoded

    def test_those_of_the_builtin_template(self):
        self.assertGreater(len(self.check_both_ways(BUILTIN, read_lines(DATA / "lludp/vectors.jsonl"))), 20)

    def test_an_older_template_keeps_the_last_block_as_surplus(self):
        older = Path(self.enterContext(tempfile.TemporaryDirectory())) / "older.msg"
        older.write_text(GAME.read_text().replace("{ Footer Single { Total Ranged 5 1000 } }", ""))
        inventory = "000000000300" "ff09" "07000000" "00" "00" "0100"
        decoded = decode(older, [inventory]).stdout
        self.assertEqual(json.loads(decoded)["surplus"], "0100")
        self.assertEqual(run("schema", "encode", older, input=decoded).stdout.split(), [inventory])

    @needs_shared
    def test_all(self):
        self.assertEqual(len(self.check_both_ways(LINDEN, read_lines(SHARED / "lludp/vectors.jsonl"))), 1275)

    @needs_shared
    def test_captured_datagrams_and_their_motion(self):
        captured = read_lines(SHARED / "lludp/captured.jsonl")
        self.assertEqual(len(captured), 42)
        objects = 0
        for got, expected in zip(self.check_both_ways(LINDEN, captured), captured):
            for ours, theirs in zip(got.get("motion", []), expected.get("motion", []), strict=True):
                objects += 1
                self.assertEqual(ours.keys(), theirs.keys())
                for key, value in theirs.items():
                    for a, b in zip(ours[key], value, strict=True) if isinstance(value, list) else [(ours[key], value)]:
                        self.assertAlmostEqual(a, b, delta=1e-4)
        self.assertGreater(objects, 10)

    @needs_shared
    def test_an_older_template_keeps_the_surplus(self):
        vectors = read_lines(SHARED / "lludp/vectors.jsonl")
        grown = [vector["hex"] for vector in vectors if vector["name"] == "RegionInfo"]
        older = LINDEN.with_name("master-2017.msg")
        decoded = decode(older, grown).stdout
        self.assertIn('"surplus"', decoded)
        self.assertEqual(run("schema", "encode", older, input=decoded).stdout.split(), grown)


class Lines(unittest.TestCase):
    def test_the_text_form(self):
        text = ('Inventory sequence=3 reliable acks=1,2\n  [Owner]\n    ID = 9\n'
                '  [Items]\n    ID = 1\n    Name = "a \\"b\\" = é\\0"\n  [Items]\n    ID = 2\n    Name = 0x1b00ff\n'
                '  [Footer]\n    Total = 6\n\n')
        datagram = run("schema", "encode", GAME, input=text).stdout.strip()
        self.assertEqual(datagram, "500000000300ff0909000000020100" "0b6120226222203d20c3a900" "0200031b00ff" "000100"
                                   "000000010000000202")
        self.assertEqual(decode(GAME, [datagram], "--format", "text").stdout, text)

    def test_the_added_types(self):
        state = {"Health": 100.0, "Score": "-5000000000", "Heading": 0.5, "Position": [-100, 0, 50], "FiredAt": "-1"}
        datagram = run("schema", "encode", GAME, input=json.dumps({"name": "Player", "blocks": {"State": [state]}}))
        self.assertEqual(json.loads(decode(GAME, [datagram.stdout]).stdout)["blocks"]["State"], [state])

    def test_hex_as_people_save_it(self):
        plain = decode(BUILTIN, [PING]).stdout
        saved = f"# a ping\r\n\r\n 0x{PING.upper()} \r\n{bytes.fromhex(PING).hex(':')}\r"
        for encoding in ("utf-8-sig", "utf-16"):
            done = run("schema", "decode", BUILTIN, input=saved.encode(encoding), text=False)
            self.assertEqual(done.stdout.decode(), plain * 2)

    def test_no_break_spaces_are_plain_ones_except_between_quotes(self):
        self.assertEqual(decode(BUILTIN, [f"\xa0{PING[:4]}\xa0{PING[4:]}\xa0", "\xa0"]).stdout,
                         decode(BUILTIN, [PING]).stdout)
        text = 'Inventory\n  [Owner]\n    ID = 9\n  [Items]\n    ID = 1\n    Name = "\\"_"\n  [Footer]\n    Total = 6\n'
        plain = run("schema", "encode", GAME, input=text.replace("_", "\xa0")).stdout
        self.assertIn("0322c2a0", plain)
        pasted = text.replace(" ", "\xa0").replace("_", "\xa0")
        self.assertEqual(run("schema", "encode", GAME, input=pasted).stdout, plain)

    def test_a_bad_datagram_costs_only_its_own_line(self):
        bomb = "80000000010001" + "00ff" * 33
        done = decode(BUILTIN, ["xyz", "000000000100ffff7777", bomb, "00000000010001aa", PING], status=1)
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual(["error" in line for line in lines], [True] * 4 + [False])
        self.assertIn("standard input:2: message Low 30583 is not in lludp.msg", done.stderr)
        self.assertIn("standard input:3: the zeros expand past the limit of 8192 bytes", done.stderr)
        self.assertIn("StartPingCheck.PingID.OldestUnacked: the message ends too early", done.stderr)

    def test_indented_json_is_read(self):
        forms = [json.loads(line) for line in (DATA / "lludp/vectors.jsonl").read_text().splitlines()]
        forms = [json.loads(line) for line in decode(BUILTIN, [form["hex"] for form in forms]).stdout.splitlines()]
        wanted = run("schema", "encode", BUILTIN, input="\n".join(map(json.dumps, forms))).stdout
        self.assertEqual(wanted.count("\n"), len(forms))
        for indent in (None, 0, 2, "\t"):
            objects = "\n".join(json.dumps(form, indent=indent) for form in forms)
            for text in (objects, objects.replace("\n", "\r\n"), json.dumps(forms, indent=indent)):
                self.assertEqual(run("schema", "encode", BUILTIN, input=text).stdout, wanted, indent)

    def test_json_that_is_cut_short_costs_one_error_and_no_other_message(self):
        ping = {"name": "CompletePingCheck", "blocks": {"PingID": [{"PingID": 7}]}}
        for indent in (None, 2):
            whole = json.dumps(ping, indent=indent)
            for cut in range(1, len(whole)):
                done = run("schema", "encode", BUILTIN, input=f"{whole[:cut]}\n{whole}\n", status=1)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("0000000000000207\n", 1), whole[:cut])

    def test_a_bad_message_is_named(self):
        ping = '{"name": "CompletePingCheck", "blocks": {"PingID": [%s]}}'
        for line, complaint in [
            ('{"name": "CloseCircut"}', "did you mean CloseCircuit?"),
            (ping % "{}", "CompletePingCheck.PingID.PingID: missing variable"),
            (ping % '{"PingID": 256}', "256 does not fit U8"),
            (ping % '{"PingID": 1.5}', "PingID.PingID: expected an integer"),
            (ping % "", "wrong block count"),
            ('{"name": "CloseCircuit", "sequence": -1}', "sequence: expected an integer"),
            ('{"name": "CloseCircuit", "flags": {"relyable": true}}', "relyable"),
            ('{"name": ', "bad JSON"),
            ('{"a":' * 100000, "nested more than 8 deep"),
            ("CloseCircuit quickly", "got 'quickly'"),
            ("PingID = 1", "a message's name first"),
        ]:
            done = run("schema", "encode", BUILTIN, input=line + "\nCloseCircuit\n", status=1)
            self.assertIn("standard input:1: ", done.stderr)
            self.assertIn(complaint, done.stderr)
            self.assertEqual(done.stdout, "000000000000fffffffd\n")
        self.assertIn("over the limit", decode(BUILTIN, ["00" * 600000], status=1).stderr)


class Templates(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def changed_game(self, old, new):
        path = self.folder / "my-game.msg"
        path.write_text(GAME.read_text().replace(old, new))
        return path

    def test_check(self):
        done = run("schema", "check", self.changed_game("Tag U8", "Tag u8"), GAME, status=1)
        counts = "6 messages (1 High, 1 Medium, 3 Low, 1 Fixed), 13 blocks, 44 variables"
        self.assertEqual(done.stdout, f"{GAME}: {counts}\n")
        self.assertRegex(done.stderr, r"my-game.msg:\d+:27: expected a type .*did you mean U8\?\n.*Tag u8.*\n +\^")
        self.assertIn("cannot open", run("schema", "check", self.folder / "absent.msg", status=1).stderr)
        run("schema", "check", status=2)

    def test_diff(self):
        canonical = run("schema", "check", "--canonical", GAME).stdout
        self.assertEqual(run("schema", "diff", "-", GAME, input=canonical).stdout, "same\n")
        grown = self.changed_game("UDPDeprecated", "UDPDeprecated { Why Single }")
        done = run("schema", "diff", grown, GAME)
        self.assertEqual(done.stdout, "newer\n  newer: Goodbye.Why: block added at the end\n")
        self.assertTrue(run("schema", "diff", GAME, grown).stdout.startswith("older\n"))
        done = run("schema", "diff", self.changed_game("Tag U8", "Tag S8"), GAME, status=1)
        self.assertEqual(done.stdout, "incompatible\n  incompatible: Inventory.Tags.Tag: is S8, was U8\n")

    def test_generate(self):
        template = self.changed_game("", "")
        self.assertIn("namespace my_game {", run("schema", "generate", template).stdout)
        run("schema", "generate", template, "-o", self.folder / "out/game.hpp", "--namespace", "a::b")
        self.assertIn("namespace a::b {", (self.folder / "out/game.hpp").read_text())
        self.assertIn("the template itself", run("schema", "generate", template, "-o", template, status=1).stderr)
        self.assertIn("cannot write", run("schema", "generate", template, "-o", self.folder, status=1).stderr)


if __name__ == "__main__":
    main()
