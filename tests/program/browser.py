"""A headless Chromium that reads a page as a person would. $PYROBENCH_SCREENSHOTS gets a picture of each test's page."""

import os
import re
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from support import wait_until


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        # Without the cache of pages, Back loads the page again and restores its controls, as after a longer absence.
        for flag in ("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-component-update", "--disable-features=BackForwardCache",
                     "--host-resolver-rules=MAP * ~NOTFOUND", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, page, fragment=""):
        assert not re.search(r"""(src|href)=["']?(https?:)?//""", page.read_text()), "it must work offline"
        self.driver.get("about:blank")
        self.driver.get(page.as_uri() + fragment)

    def resize(self, width, height=900):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def set_scheme(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def choose(self, section, name, option):
        Select(self.find(f"#{section} select[name={name}]")).select_by_visible_text(option)

    def chosen(self, section, name):
        return self.find(f"#{section} select[name={name}]").get_property("value")

    def rows(self, section):
        """The visible rows of its first table, by the headings."""
        head, *body = self.evaluate(f"[...document.querySelector('#{section} table').rows].filter((row) => !row.hidden)"
                                    ".map((row) => [...row.cells].map((cell) => cell.textContent))")
        return [dict(zip(head, row)) for row in body]

    def chart(self, section, expression="data.datasets"):
        return self.evaluate(f"Chart.getChart(document.querySelector('#{section} .chart canvas')).{expression}")

    def pixel(self, selector, x, y):
        return self.evaluate(f"[...document.querySelector({selector!r}).getContext('2d').getImageData({x}, {y}, 1, 1).data].slice(0, 3)")

    def swipe(self, selector, start, end):
        """Draws a finger across an element, between two shares of its width."""
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView()")
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            point = {"x": box["left"] + box["width"] * (start + (end - start) * step / 4), "y": box["top"] + box["height"] / 2}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def wait_for_frames(self):
        wait_until(lambda: self.evaluate("[...document.querySelectorAll('figure canvas')].every((canvas) => canvas.hasAttribute('width'))"))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def photograph(self, name):
        if folder := os.environ.get("PYROBENCH_SCREENSHOTS"):
            self.resize(self.evaluate("innerWidth"), self.evaluate("document.documentElement.scrollHeight"))
            self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
            self.driver.save_screenshot(str(Path(folder) / f"{name}.png"))
