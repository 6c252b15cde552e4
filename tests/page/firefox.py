"""Firefox, through its own Marionette protocol. Playwright needs commands that Debian's build lacks."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from tests.page.browsing import SETTLED
from tools.server import free_port

_START_SECONDS = 60


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._read()  # its greeting
        self.send("NewSession", timeouts={"implicit": 30_000})

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def _find(self, xpath):
        [element] = self.send("FindElement", using="xpath", value=xpath).values()
        return element

    def settle(self):
        self.send("ExecuteScript", script=f"return ({SETTLED})()")

    def visit(self, url):
        self.send("Navigate", url=url)
        self.settle()

    def press(self, label):
        self.send("ElementClick", id=self._find(f"//*[self::a or self::button][normalize-space() = '{label}']"))
        self.settle()

    def type(self, xpath, keys):
        self.send("ElementSendKeys", id=self._find(xpath), text=keys)

    def text(self, xpath):
        """It waits for the element."""
        return self.send("GetElementProperty", id=self._find(xpath), name="textContent")

    def all(self, selector, expression="each.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(each => {expression})"
        return self.send("ExecuteScript", script=script, args=[selector])


def _connect(port, process):
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=_START_SECONDS)
        except ConnectionRefusedError:
            time.sleep(0.1)
    raise RuntimeError("Firefox did not start.")


@contextmanager
def running(program, profile):
    """With no DNS, so that it reaches nothing but this machine. It saves downloads in the profile's folder."""
    port = free_port()
    settings = {
        "marionette.port": port,
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile),
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with _connect(port, process) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
