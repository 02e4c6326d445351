"""Drives headless Chromium through its DevTools pipe."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path

# Width in pixels, media type and colour scheme. Print must be light even for a reader who likes dark.
LOOKS = {
    "light": (1100, "screen", "light"),
    "dark": (1100, "screen", "dark"),
    "phone": (390, "screen", "light"),
    "print": (690, "print", "dark"),
}
FLAGS = """--headless --no-sandbox --no-zygote --disable-gpu --disable-dev-shm-usage --no-first-run
    --disable-background-networking --disable-component-update --disable-extensions
    --hide-scrollbars --remote-debugging-pipe"""


class Browser:
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()

        def as_3_and_4():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (theirs_in, theirs_out)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        self.process = subprocess.Popen(
            ["chromium", *FLAGS.split(), f"--user-data-dir={self.profile.name}", "about:blank"],
            preexec_fn=as_3_and_4,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.commands, self.replies = open(ours_out, "wb"), open(ours_in, "rb", buffering=0)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.commands.close()  # which makes it quit
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.replies.close()
            self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.replies.read(1 << 20)
            assert more, "Chromium has quit"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        command = dict(id=1, method=method, params=params, **self.session)
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()
        while "id" not in (reply := self.receive()):
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self.receive())

    def look(self, name):
        width, media, scheme = LOOKS[name]
        features = [dict(name="prefers-color-scheme", value=scheme)]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)
        size = dict(width=width, height=600, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def evaluate(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def screenshot(self, path):
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(shot["data"]))

    def print(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.printToPDF")["data"]))
