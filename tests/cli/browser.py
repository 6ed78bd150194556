"""Drives headless Chromium over its DevTools pipe, which needs no package and no port."""

import base64
import json
import os
import select
import shutil
import subprocess
from pathlib import Path

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    "--hide-scrollbars",
]


class Browser:
    def __init__(self, profile):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium"
        flags = [*FLAGS, f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium listens on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.events = []
        self.calls = 0
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(60)
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium hangs"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def load(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def open(self, path, fragment="", width=1280, height=900, scheme="light"):
        self.load("about:blank")
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[preference])
        self.load(f"{Path(path).resolve().as_uri()}#{fragment.lstrip('#')}")

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def element(self, selector, script):
        return self.evaluate(f"(e => {script})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector):
        return self.element(selector, "e.innerText")

    def enter(self, selector, value, event="change"):
        change = f"(e.value = {json.dumps(value)}, e.dispatchEvent(new Event('{event}')))"
        self.element(selector, change)

    def mouse(self, x, y, click=False):
        for kind in ["mouseMoved", *["mousePressed", "mouseReleased"] * click]:
            button = {"button": "left", "clickCount": 1} if click else {}
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **button)
        self.await_paint()

    def press_enter(self, selector):
        self.element(selector, "e.focus()")
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r", **key)
        self.call("Input.dispatchKeyEvent", type="keyUp", **key)
        self.await_paint()

    def back(self):
        self.evaluate("new Promise(done => (addEventListener('popstate', done), history.back()))")

    def await_paint(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 1)))")

    def errors(self):
        logged = [log for log in self.seen("Log.entryAdded") if log["entry"]["level"] == "error"]
        return self.seen("Runtime.exceptionThrown") + logged

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
