"""The page in headless Chromium. With SCREENSHOT set to a file name, it also takes the README's picture."""

import contextlib
import os
import resource
import tempfile
import time
import unittest

from pilots import Pilot
from program import main, wait_for
from web import Site, browser


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = cls.enterClassContext(browser())

    def open(self, *arguments, config=""):
        site = Site(self.enterContext(contextlib.ExitStack()), *arguments, config=config)
        self.addCleanup(self.driver.get, "about:blank")
        self.driver.get(site.url)
        return site

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def painted_at_centre(self):
        return self.driver.execute_script(
            """
            const canvas = document.querySelector('#map > canvas');
            const [red, , blue] = canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
            return blue > 200 && red < 150;"""
        )

    def test_the_demo_can_be_searched_selected_and_followed(self):
        site = self.open("--demo")
        wait_for(lambda: self.texts("#list span") == ["DEMO1", "DEMO2", "DEMO3", "DEMO4"])
        self.find("#search").send_keys("mo3")
        self.assertEqual((self.texts("#list span"), self.texts("#count")), (["DEMO3"], ["1 of 4 online"]))
        self.find("#list button").click()
        wait_for(lambda: self.texts("#details-name") == ["DEMO3"] and self.painted_at_centre())
        wait_for(lambda: "Packets" in self.texts("#facts dt"))

        errors = wait_for(lambda: [float(text.split()[0]) for text in self.texts("#close-view dd") if text])
        self.assertGreater(errors[0], 5)
        self.assertLess(errors[1], 1)
        self.assertEqual([entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"], [])
        loaded = self.driver.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
        self.assertEqual([url for url in loaded if not url.startswith(site.url)], [])
        if os.environ.get("SCREENSHOT"):
            self.find("#search").send_keys("\b\b\b")
            time.sleep(50)
            self.driver.save_screenshot(os.environ["SCREENSHOT"])

    def test_names_stay_text_and_refusals_are_explained(self):
        site = self.open(config="[server]\nname = '<u>Club</u>'\n[http]\nshow_addresses = true")
        pilot, impostor = Pilot("<i>x", site.endpoint), Pilot("<i>x", site.endpoint, "127.0.0.2")

        def fly_until(condition):
            wait_for(lambda: (pilot.send(), impostor.send(), condition())[-1])

        fly_until(lambda: self.texts("#list span") == ["<i>x"])
        self.find("#list button").click()
        fly_until(
            lambda: self.texts("#details-name") == ["<i>x"] and "<i>x 127.0.0.2" in "".join(self.texts("#refusals dt"))
        )
        self.assertIn("callsign", "".join(self.texts("#refusals dd")))
        self.assertEqual((self.texts("h1"), self.texts("i, u")), (["<u>Club</u>"], []))

    def test_a_recording_that_has_stopped_is_announced(self):
        site = self.open("--record", self.enterContext(tempfile.TemporaryDirectory()) + "/a.pcap")
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (100, 100))
        Pilot("ALPHA", site.endpoint).send()
        wait_for(lambda: self.find("#alerts").text == "The recording has stopped")


if __name__ == "__main__":
    main()
