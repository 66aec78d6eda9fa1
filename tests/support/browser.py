"""Fixtures that run a real browser. A test module imports both, and its tests ask for `page`.

The browser is Chromium, or Firefox if COLLARKIT_TEST_BROWSER is `firefox`.
"""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def _launch_firefox(playwright):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install firefox-esr."
    # This channel drives an ordinary Firefox over WebDriver BiDi, and not Playwright's own build.
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program,
        firefox_user_prefs={
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "media.cubeb.force_mock_context": True,  # or, with no sound card, sound cannot play
        },
    )


def launch(playwright):
    if os.environ.get("COLLARKIT_TEST_BROWSER") == "firefox":
        return _launch_firefox(playwright)
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install chromium."
    return playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, "--disable-gpu"])


# Module scope, not longer: Playwright keeps an event loop running, and asyncio.run fails inside
# one.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch(playwright) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, breaks its content policy or contacts another host."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    def check_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", check_request)
        context.on("console", check_message)
        context.on("weberror", lambda thrown: faults.append(thrown.error.stack))
        yield context.new_page()
    assert not faults
