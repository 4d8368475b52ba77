"""Accepts, rejects, undoes and writes a note in Firefox: review_firefox.py URL

Debian has no WebDriver for it, so this speaks Marionette: JSON messages, each after its length.
"""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path


def ask(command, **parameters):
    message = json.dumps([0, 1, command, parameters]).encode()
    connection.sendall(b"%d:%s" % (len(message), message))
    _, _, error, result = receive()
    assert error is None, error
    return result


def receive():
    size = b"".join(iter(lambda: stream.read(1), b":"))
    return json.loads(stream.read(int(size)))


def press(keys):
    strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
    ask("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])


def until(test):
    for _ in range(600):
        if test():
            return
        time.sleep(0.05)
    raise TimeoutError


def shows(selector, text):
    script = "return document.querySelector(arguments[0])?.textContent || ''"
    return text in ask("WebDriver:ExecuteScript", script=script, args=[selector])["value"]


profile = Path("profile")
profile.mkdir()
settings = {"marionette.port": 0, "network.proxy.type": 0, "network.dns.disabled": True}
(profile / "user.js").write_text(
    "".join(f"user_pref({json.dumps(name)}, {json.dumps(to)});\n" for name, to in settings.items())
)
firefox = subprocess.Popen(["firefox-esr", "--headless", "--marionette", "--profile", profile])
try:
    port = profile / "MarionetteActivePort"
    until(lambda: port.exists() and port.read_text())
    connection = socket.create_connection(("127.0.0.1", int(port.read_text())))
    stream = connection.makefile("rb")
    receive()
    ask("WebDriver:NewSession")
    ask("WebDriver:Navigate", url=sys.argv[1])
    enter = "\ue007"
    press(f"/x != 7{enter}anfrom Firefox{enter}jru")
    until(lambda: shows("#saving", "Saved") and shows("#filters", "Accepted 1"))
    assert shows("#filters", "Rejected 0") and shows("#evidence .claim", "x != 70")
finally:
    firefox.terminate()
    firefox.wait()
