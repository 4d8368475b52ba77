"""Chromium and Firefox behind one interface, and a review server, for the tests of the page."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

ENTER, ESCAPE, BACKSPACE, TAB = Keys.ENTER, Keys.ESCAPE, Keys.BACKSPACE, Keys.TAB
# A tuple is keys that are held together.
SHIFT_DOWN, SHIFT_UP = (Keys.SHIFT, Keys.DOWN), (Keys.SHIFT, Keys.UP)
SELECT_ALL = (Keys.CONTROL, "a")


def until(test, describe=lambda: ""):
    deadline = time.monotonic() + 30
    while not (result := test()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return result


class Browser:
    """What a reviewer does. A subclass has `call`, which sends one WebDriver command."""

    clicks = 0

    def script(self, source, *arguments):
        return self.call("ExecuteScript", script=source, args=list(arguments))

    def open(self, url):
        self.call("Navigate", url=url)

    def reload(self):
        until(lambda: "line=" in self.script("return location.hash"))
        self.call("Refresh")

    def resize(self, width, height):
        self.call("SetWindowRect", width=width, height=height)
        until(lambda: self.script("return innerWidth") <= width)

    def new_tab(self, url):
        """Returns the tab that it leaves."""
        old = self.call("GetWindowHandle")
        self.switch_to(self.call("NewWindow", type="tab")["handle"])
        self.open(url)
        return old

    def switch_to(self, tab):
        self.call("SwitchToWindow", handle=tab)

    def close_tab(self, back_to):
        self.call("CloseWindow")
        self.switch_to(back_to)

    def act(self, kind, actions):
        self.call("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def press(self, *keys):
        strokes = []
        for held in (part for each in keys for part in (each if type(each) is str else [each])):
            strokes += [{"type": "keyDown", "value": key} for key in held]
            strokes += [{"type": "keyUp", "value": key} for key in reversed(held)]
        self.act("key", strokes)

    def click(self, selector, text="", index=0, times=1, shift=False):
        # Rows are built anew when they are drawn, so this goes by where the element is. Each click
        # is beside the last, so that two do not count as a double click.
        self.clicks += 1
        x, y = self.script(
            """const [selector, text, index, share] = arguments;
               const node = [...document.querySelectorAll(selector)]
                 .filter((each) => each.textContent.includes(text))[index];
               node.closest('#other') && node.scrollIntoView({block: 'center'});
               const box = node.getClientRects()[0];
               return [box.left + box.width * share, box.top + box.height / 2];""",
            selector,
            text,
            index,
            0.2 + 0.15 * (self.clicks % 5),
        )
        move = {"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0}
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        if shift:
            self.act("key", [{"type": "keyDown", "value": Keys.SHIFT}])
        self.act("pointer", [move, *press * times])
        if shift:
            self.act("key", [{"type": "keyUp", "value": Keys.SHIFT}])

    def texts_of_each(self, *selectors):
        return self.script(
            """return [...arguments].map((selector) => [...document.querySelectorAll(selector)]
                 .map((node) => node.matches('input') ? node.value : node.textContent))""",
            *selectors,
        )

    def texts(self, selector):
        return self.texts_of_each(selector)[0]

    def text(self, selector):
        return "".join(self.texts(selector)[:1])

    def expect(self, selector, text):
        until(
            lambda: text in self.text(selector),
            lambda: f"{selector} lacks {text!r}: {self.text(selector)!r}",
        )

    def is_shown(self, selector):
        return self.script("return !!document.querySelector(arguments[0])?.offsetParent", selector)

    def focus(self):
        return self.script("return document.activeElement.id")

    def find(self, words):
        self.press("/", words or BACKSPACE, ENTER)

    def listed(self):
        return self.texts("#list .row .code")

    def chosen(self):
        """The line that the list marks, which must be the one whose evidence is shown."""
        marked, explained = self.text("#list .chosen .code"), self.text("#evidence .claim")
        assert marked == explained, (marked, explained)
        return marked

    def settle(self):
        until(lambda: "Saving" not in self.text("#saving"))


class Chromium(Browser):
    NAMES = {
        "CloseWindow": "close",
        "ExecuteScript": "w3cExecuteScript",
        "GetWindowHandle": "w3cGetCurrentWindowHandle",
        "Navigate": "get",
        "PerformActions": "actions",
        "TakeScreenshot": "screenshot",
    }

    def __enter__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in (
            "headless",
            "disable-gpu",
            "disable-quic",
            "no-first-run",
            "disable-sync",
            "disable-background-networking",
            "disable-component-update",
            "disable-dev-shm-usage",
            *(["no-sandbox"] if os.geteuid() == 0 else []),
        ):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        return self

    def __exit__(self, *error):
        # Some tests stop the server, so requests may fail. No script may.
        faults = [each for each in self.driver.get_log("browser") if each["source"] != "network"]
        self.driver.quit()
        assert faults == [], faults

    def call(self, command, **parameters):
        name = self.NAMES.get(command, command[0].lower() + command[1:])
        return self.driver.execute(name, parameters)["value"]


class Firefox(Browser):
    """Debian has no WebDriver for it, so this speaks Marionette: JSON, each after its length."""

    SETTINGS = {"marionette.port": 0, "network.proxy.type": 0, "network.dns.disabled": True}

    def __enter__(self):
        profile = Path(tempfile.mkdtemp(dir="."))
        with open(profile / "user.js", "w") as settings:
            for name, value in self.SETTINGS.items():
                print(f"user_pref({json.dumps(name)}, {json.dumps(value)});", file=settings)
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--profile", profile],
            stdout=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(profile.resolve())},
        )
        try:
            port = profile / "MarionetteActivePort"
            until(lambda: port.exists() and port.read_text())
            self.connection = socket.create_connection(("127.0.0.1", int(port.read_text())))
            self.stream = self.connection.makefile("rb")
            self.receive()
            self.call("NewSession")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        size = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            size += byte
        return json.loads(self.stream.read(int(size)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value", result) if type(result) is dict else result


class Review:
    """`tacit review` on a copy of a spec, open in the browser."""

    path = Path("reviewed.tacit")

    def __init__(self, browser, original, *options):
        self.browser, self.options = browser, options
        shutil.copy(original, self.path)

    def start(self, *more):
        command = ["tacit", "review", self.path, *self.options, *more]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().split()[-1]

    def stop(self):
        self.process.terminate()
        self.process.communicate()

    def __enter__(self):
        self.start()
        self.browser.open(self.url)
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def lines(self):
        shown = subprocess.check_output(["tacit", "show", "--format", "json", self.path])
        return json.loads(shown)["invariants"]

    def id_of(self, text):
        return next(line["id"] for line in self.lines() if line["text"] == text)

    def saved(self):
        self.browser.settle()
        return self.path.read_text(errors="replace")

    def having(self, status):
        """The texts of those lines in the file, sorted, once the page has nothing left to send."""
        self.browser.settle()
        return sorted(line["text"] for line in self.lines() if line["status"] == status)
