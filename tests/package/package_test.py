"""The Debian packages, `cmake --install`, and other projects that use the library. Run by `scripts/package --test`."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import PROGRAM, ROOT, main

BUILD = Path(PROGRAM).parent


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

    def check_consumer(self, option):
        build = self.folder / "build"
        output(
            "cmake", "-S", ROOT / "tests/package/consumer", "-B", build, "-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON", option
        )
        output("cmake", "--build", build)
        self.assertEqual(output(build / "consumer"), "50\n")
        looked_for = (build / "CMakeCache.txt").read_text().lower() + output("ldd", build / "consumer")
        self.assertIn("glm_dir", looked_for)
        for unneeded in ("sodium", "pcap", "geographic", "asio", "spdlog", "boost"):
            self.assertNotIn(unneeded, looked_for)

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
        self.check_consumer(f"-DCMAKE_PREFIX_PATH={self.folder / 'usr'}")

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
        self.check_consumer(f"-DREPOSITORY={repository.as_uri()}")


if __name__ == "__main__":
    main()
