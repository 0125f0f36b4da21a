"""The line at the top of a record's HTML, as Chromium gives it to a screen reader after each sign-off."""

import pytest
from browser import chromium_tab
from pki import issue

from releaserecord.signing import html
from releaserecord.signing.sign_off import SignOff

SIGNER = issue("Made-up approver").signer
REJECTED = "Rejected: this record may not go live. "
RED = "rgb(168, 38, 28)"


@pytest.fixture(scope="module")
def tab():
    with chromium_tab() as page:
        yield page


@pytest.mark.parametrize(
    ("record", "sign_offs", "said"),
    [
        ("waiting", [], "product has yet to sign. safety has yet to sign."),
        ("waiting", ["safety approve"], "product has yet to sign. safety has approved."),
        ("failed", ["product accept-risk"], "product has accepted the risk. safety has yet to sign."),
        ("waiting", ["safety approve", "safety reject"], REJECTED + "product has yet to sign. safety has rejected."),
        (
            "waiting",
            ["product approve", "safety approve", "legal reject"],
            REJECTED + "product has approved. safety has approved. Another role has rejected.",
        ),
        ("plain", [], "Nobody has signed."),
        ("plain", ["legal approve"], "A role has approved."),
    ],
)
def test_the_line_is_true_after_each_sign_off(tab, blank_office, record, sign_offs, said):
    page = (blank_office.folder / record / "record.html").read_bytes()
    for each in sign_offs:
        page = html.add_sign_off(page, SIGNER, SignOff.make(SIGNER, "0" * 64, *each.split(), "A reason."))
    tab.set_content(page.decode())
    line = tab.locator(".who-has-signed")
    assert " ".join(line.inner_text().split()) == said
    assert ("Rejected" in line.aria_snapshot()) == said.startswith(REJECTED)
    assert (line.evaluate("line => getComputedStyle(line).backgroundColor") == RED) == said.startswith(REJECTED)
