"""The pilots' page in headless Chromium, at a phone's size. With SCREENSHOT set to a file name, it takes a picture."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import unittest

from pilots import Pilot, Server, chat_record, free_tcp_port, wait_until_told
from program import ROOT, main, wait_for
from slow_relay import slow_relay
from web import browser, press_on_pilot_page

PHONE_WIDTH = 360


class PilotPage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = cls.enterClassContext(browser("ignore-certificate-errors"))
        cls.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                   {"width": PHONE_WIDTH, "height": 900, "deviceScaleFactor": 1, "mobile": True})

    def start(self, *arguments, config=""):
        self.server = Server(self.enterContext(contextlib.ExitStack()))
        self.port = free_tcp_port()
        config = f'[server]\nname = "<b>Reds</b>"\n[pilot_page]\nport = {self.port}\n{config}'
        self.server.start("--config", self.server.write("page.toml", config), "--present", "nearby", *arguments)
        self.addCleanup(self.driver.get, "about:blank")

    def text(self, name):
        return self.driver.find_element("id", name).text

    def test_the_check_measures_a_slow_link_and_the_code_ties_it_to_the_simulator(self):
        self.start()
        with slow_relay(self.port, delay_ms=40) as port:
            line = press_on_pilot_page(self.driver, f"http://127.0.0.1:{port}/", "TWO")
            ping_ms = int(re.search(r"\d+", self.text("link"))[0])
            self.assertGreaterEqual(ping_ms, 80)
            self.assertEqual(self.text("title"), "Fly on <b>Reds</b>")
            self.assertEqual(self.text("settings").split(), [
                "--callsign=TWO", f"--multiplay=out,10,127.0.0.1,{self.server.port}", "--multiplay=in,10,,5010"])
            self.assertEqual(self.driver.execute_script("return document.documentElement.scrollWidth"), PHONE_WIDTH)
            wait_until_told(Pilot("TWO", self.server.endpoint, records=chat_record(line)), f"{ping_ms} ms, measured")
            wait_for(lambda: "its link is measured" in self.text("result"))
            if name := os.environ.get("SCREENSHOT"):
                self.driver.save_screenshot(name)
            self.assertEqual(self.driver.get_log("browser"), [])

    def test_an_invitation_admits_only_at_the_press_and_tells_of_another_path(self):
        self.start("--private")
        link = self.server.admin("invite", "THREE").stdout.split()[-1]
        self.driver.get(link.split("#")[0])
        wait_for(lambda: "This server is private" in self.text("problem"))
        self.driver.get(link)
        wait_for(lambda: self.driver.execute_script("return document.getElementById('press')?.disabled === false"))
        self.assertEqual(self.server.rows("invitations")[0]["admitted"], "")
        self.driver.find_element("id", "press").click()
        line = wait_for(lambda: self.text("code"))
        self.assertIn("admitted for 12 hours", self.text("instruction"))
        wait_until_told(Pilot("THREE", self.server.endpoint, "127.0.0.2", records=chat_record(line)), "another path")
        wait_for(lambda: "by another path than this browser" in self.text("result"))

    # nginx is not installed for the tests, because its package would start a public web server.
    @unittest.skipUnless(shutil.which("nginx") and shutil.which("openssl"), "nginx or openssl is not on the PATH")
    def test_it_works_behind_nginx_with_tls_as_the_guide_sets_it_up(self):
        tls_port = free_tcp_port()
        self.start("--private",
                   config=f'url = "https://127.0.0.1:{tls_port}/fly"\n[http]\ntrusted_proxies = "127.0.0.1"')
        folder = self.server.folder
        subprocess.run("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout tls.key -out tls.crt".split(),
                       cwd=folder, check=True, capture_output=True)
        location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/formation-night.md").read_text(), re.S)[1]
        temporary = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        self.server.write("nginx.conf", f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ access_log access.log; {temporary} server {{
                listen 127.0.0.1:{tls_port} ssl; ssl_certificate tls.crt; ssl_certificate_key tls.key;
                {location.replace("5005", str(self.port))} }} }}""")
        nginx = self.enterContext(subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]))
        self.addCleanup(nginx.terminate)
        with socket.socket() as probe:
            wait_for(lambda: probe.connect_ex(("127.0.0.1", tls_port)) == 0)

        link = self.server.admin("invite", "FOUR").stdout.split()[-1]
        with slow_relay(tls_port, delay_ms=0, source="127.0.0.7") as port:
            press_on_pilot_page(self.driver, link.replace(str(tls_port), str(port), 1))
            wait_until_told(Pilot("FOUR", self.server.endpoint, "127.0.0.7"), "measured")
        self.assertIn("GET /fly/ ", (folder / "access.log").read_text())
        self.assertNotIn(link.split("#")[1], (folder / "access.log").read_text())


if __name__ == "__main__":
    main()
