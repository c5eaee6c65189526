"""The Debian packages, `cmake --install`, and other projects that use the library. Run by `scripts/package --test`."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import PROGRAM, ROOT, main

BUILD = Path(PROGRAM).parent
LIBRARIES = ("glm", "geographiclib", "sodium", "asio", "pcap", "spdlog", "boost", "cli11", "toml", "nlohmann", "zlib")


def documented_needs(layer):
    """The libraries in a layer's row of the table in docs/install.md."""
    (row,) = re.findall(rf"^\| [`\w, ]*`{layer}`[`\w, ]* \|(.*)\|$", (ROOT / "docs/install.md").read_text(), re.M)
    return {name for name in LIBRARIES if name in row.lower()}


def output(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


class Packages(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def unpack(self, name):
        (package,) = BUILD.glob(f"{name}_*.deb")
        output("dpkg-deb", "--extract", package, self.folder)
        return output("dpkg-deb", "--field", package, "Depends")

    def check_each_layer_alone(self, option):
        """Builds and runs the programs that were written against each release. Each asks for a single layer."""
        for release in sorted((ROOT / "tests/promises").glob("*/programs")):
            # The layers share a build folder, so that each source is compiled once. It is not a unity build.
            build = self.folder / "build" / release.parent.name
            for layer in sorted(source.stem for source in release.glob("*.cpp")):
                with self.subTest(release=release.parent.name, layer=layer):
                    output("cmake", "--fresh", "-S", release, "-B", build, "-G", "Ninja", f"-DLAYERS={layer}", option)
                    output("cmake", "--build", build)
                    output(build / f"uses_{layer}", timeout=120)
                    cache = (build / "CMakeCache.txt").read_text().lower()
                    looked_for = {name for name in LIBRARIES if re.search(rf"^\w*{name}\w*:", cache, re.M)}
                    self.assertEqual(looked_for, documented_needs(layer))

    def test_the_program_package_runs_from_any_folder(self):
        self.assertIn("libpcap", self.unpack("flockwire"))
        output(
            self.folder / "usr/bin/flockwire",
            "serve",
            "--check",
            "--config",
            self.folder / "etc/flockwire/flockwire.toml",
            cwd="/",
        )
        self.assertIn(
            "/etc/flockwire/flockwire.toml", (self.folder / "usr/lib/systemd/system/flockwire.service").read_text()
        )
        self.assertIn(".SS admin ban", (self.folder / "usr/share/man/man1/flockwire.1").read_text())
        for typed, offered in [("re", "record replay"), ("track x --format a", "acmi"), ("schema d", "diff decode")]:
            script = (
                f'source "$0"; COMP_WORDS=(flockwire {typed}); COMP_CWORD={len(typed.split())}; '
                '_flockwire flockwire "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
            )
            found = output("bash", "-c", script, self.folder / "usr/share/bash-completion/completions/flockwire")
            self.assertEqual(sorted(found.split()), sorted(offered.split()))

    def test_find_package_finds_the_library_package(self):
        self.unpack("libflockwire-dev")
        self.check_each_layer_alone(f"-DCMAKE_PREFIX_PATH={self.folder / 'usr'}")

    def test_the_installed_headers_need_nothing_that_was_left_behind(self):
        output("cmake", "--install", BUILD, "--prefix", self.folder)
        self.assertIn("flockwire", output(self.folder / "bin/flockwire", "--version", cwd="/"))
        everything = "".join(f'#include "{path}"\n' for path in (self.folder / "include").rglob("*.h*"))
        output("c++", "-std=c++20", "-fsyntax-only", "-I", self.folder / "include", "-x", "c++", "-", input=everything)

    def test_fetch_content_builds_only_the_layers_asked_for(self):
        repository = self.folder / "repository"
        shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns("build", ".git", "node_modules", "tests"))
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
            output(*git, *command)
        self.check_each_layer_alone(f"-DREPOSITORY={repository.as_uri()}")


if __name__ == "__main__":
    main()
