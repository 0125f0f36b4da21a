"""The signing page on a server of the tests' own, and an approver at it in Chromium with a virtual authenticator."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from tools import installed
from world import run

ES256, RS256 = -7, -257
PLAIN_HOST = "sign.test"
"""The browser takes it for this computer, and can resolve no other name but localhost."""
_RESOLVING = f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""

_OFFER_ONLY = """algorithm => {
    const create = navigator.credentials.create.bind(navigator.credentials);
    navigator.credentials.create = ({ publicKey }) => create({
        publicKey: { ...publicKey, pubKeyCredParams: [publicKey.pubKeyCredParams.find(one => one.alg === algorithm)] },
    });
}"""


class _Logged(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        self.server.asked_for.append(self.path)


class Site(ThreadingHTTPServer):
    """A plain host of files, which sends no security header."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_Logged, directory=folder))
        self.folder, self.asked_for = folder, []
        self.origin = f"http://localhost:{self.server_port}"
        assert run("signing-page", "--out", folder / "sign.html").code == 0


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium_tab():
    path = installed("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[_RESOLVING])
        yield browser.new_page()
        browser.close()


class Approver:
    """Finds everything by the words and roles that a screen reader is given."""

    def __init__(self, page, site, downloads):
        self.page, self.site, self.downloads = page, site, downloads
        self.frame = page.frame_locator("iframe")
        self._devices = page.context.new_cdp_session(page)
        self._devices.send("WebAuthn.enable")
        device = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True}
        device |= {"hasUserVerification": True, "isUserVerified": True}
        self._device = self._devices.send("WebAuthn.addVirtualAuthenticator", {"options": device})

    def leave(self):
        self._devices.send("WebAuthn.removeVirtualAuthenticator", self._device)
        self._devices.detach()

    def confirms(self, does):
        """Whether the fingerprint is given. A page cannot tell a failed one from a cancelled prompt."""
        self._devices.send("WebAuthn.setUserVerified", self._device | {"isUserVerified": does})

    def takes_a_device_that_knows_only(self, algorithm):
        self._devices.send("WebAuthn.clearCredentials", self._device)
        self.page.evaluate(_OFFER_ONLY, algorithm)

    def passkeys(self):
        return self._devices.send("WebAuthn.getCredentials", self._device)["credentials"]

    def visit(self):
        self.page.goto(f"{self.site.origin}/sign.html")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def radio(self, name):
        return self.page.get_by_role("radio", name=name)

    def field(self, name):
        return self.page.get_by_role("textbox", name=name)

    def tab_to(self, control, *keys):
        """Presses Tab until it has the focus, which takes three at most, and then these keys."""
        for _ in range(3):
            self.page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                break
        expect(control).to_be_focused()
        for key in keys:
            self.page.keyboard.press(key)

    def is_told(self, words):
        expect(self.page.get_by_role("alert").filter(has_text=words)).to_be_visible()

    def saved_by(self, action):
        with self.page.expect_download() as waiting:
            action()
        path = self.downloads / waiting.value.suggested_filename
        waiting.value.save_as(path)
        return path

    def make_passkey(self, name):
        self.page.get_by_text("First time here?").click()
        self.field("Your full name").fill(name)
        return self.saved_by(self.button("Make my passkey").click)

    def choose(self, file):
        self.page.get_by_label("Choose record.html").set_input_files(file)

    def drop(self, *files):
        self.page.evaluate(_DROP, [[Path(file).name, list(Path(file).read_bytes())] for file in files])

    def open(self, record):
        self.choose(record / "record.html")
        self.has_opened()

    def has_opened(self):
        expect(self.page.get_by_role("heading", name="Read it")).to_be_focused()

    def decide(self, role, decision, reason=""):
        self.radio(role).check()
        self.radio(re.compile(f"^{decision}")).check()
        self.field("Your reason").fill(reason)

    def sign(self):
        return self.saved_by(self.button("Sign with my passkey").click)
