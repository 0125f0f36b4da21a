"""The signing page in real Chromium, as an approver uses it."""

import hashlib
import json
import quopri
import re
from base64 import b64encode
from pathlib import Path

import pytest
from browser import ES256, PLAIN_HOST, RS256, Approver, Site, chromium_tab, serving
from playwright.sync_api import expect
from world import ANSWERS, edit, run, save

from releaserecord.signing import html
from releaserecord.workflows.steps.sealing import signer_for

TESTS = Path(__file__).parents[1]
SEAL = b"<!-- releaserecord-seal "
DESKTOP, PHONE = {"width": 1100, "height": 800}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


@pytest.fixture(scope="module")
def tab():
    with chromium_tab() as page:
        yield page


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(Site(tmp_path_factory.mktemp("site"))) as served:
        yield served


@pytest.fixture
def approver(tab, site, tmp_path):
    """At the page, with a device that has no passkey yet."""
    site.asked_for.clear()
    tab.set_viewport_size(DESKTOP)
    approver = Approver(tab, site, tmp_path)
    approver.visit()
    yield approver
    approver.leave()


def read(file):
    return json.loads(file.read_text())


def issued_bytes(record):
    return (record / "record.html").read_bytes().partition(SEAL)[0]


def seal_as_issued(page, office, folder):
    (folder / "record.html").write_bytes(html.seal(page, signer_for(office.key("ci"), None, None, None), b""))


def collected(office, site, record, passkeys, sign_offs):
    """What `verify` says of the record, once these passkeys are listed for their roles and the sign-offs collected."""
    approvers = {"product": [str(office.folder / "product.crt")]} | {
        role: [str(file)] for role, file in passkeys.items()
    }
    trust = record.parent / "trust.yaml"
    trust.write_text(
        json.dumps({"issuers": [str(office.issuers)], "approvers": approvers, "signing_page": [site.origin]})
    )
    ran = run("collect", record, *sign_offs, "--trust", trust, "--key", office.key("ci"))
    assert ran.code == 0, ran.err
    return run("verify", record, "--trust", trust, "--format", "json")


@pytest.mark.parametrize(
    ("name", "decision", "status"), [("waiting", "Approve", "cleared"), ("failed", "Accept the risk", "risk-accepted")]
)
def test_two_approvers_make_passkeys_and_clear_a_record(approver, office, site, tmp_path, name, decision, status):
    record, passkeys, sign_offs = office.copy(name, tmp_path), {}, []
    reason = 'Made up: "naïve" \\ 😀\non two lines.'
    for role, algorithm in [("product", ES256), ("safety", RS256)]:
        approver.visit()
        approver.takes_a_device_that_knows_only(algorithm)
        passkeys[role] = approver.make_passkey(f"Test {role} lead")
        approver.drop(record / "record.html")
        approver.has_opened()
        approver.decide(role, decision, reason)
        sign_offs.append(approver.sign())
    decided = "approve" if status == "cleared" else "accept-risk"
    assert [file.name for file in sign_offs] == [f"assistant-1.10-{role}-{decided}.signoff" for role in passkeys]
    expect(approver.page.get_by_text("to the release’s owner, Test team")).to_be_visible()

    verified = collected(office, site, record, passkeys, sign_offs)
    assert (verified.code, verified.json["clearance"]["status"]) == (0, status)
    assert [(each["name"], each["comment"]) for each in verified.json["signatures"]["sign_offs"]] == [
        (f"Test {role} lead", reason.replace("\n", " ")) for role in passkeys
    ]
    assert site.asked_for == ["/sign.html"] * 3


def test_by_keyboard_alone_a_role_that_the_record_does_not_name_rejects_it(approver, office, site, tmp_path):
    record, page, keys = office.copy("half", tmp_path), approver.page, approver.page.keyboard
    approver.tab_to(page.get_by_text("First time here?"), "Enter")
    approver.tab_to(approver.field("Your full name"))
    keys.type("Test counsel")
    passkey = approver.saved_by(lambda: keys.press("Enter"))
    expect(page.get_by_role("heading", name="Passkey made for Test counsel")).to_be_focused()

    with page.expect_file_chooser() as chooser:
        approver.tab_to(page.get_by_label("Choose record.html"), "Space")
    chooser.value.set_files(record / "record.html")
    approver.has_opened()
    approver.tab_to(page.get_by_role("link", name="Go to your decision"), "Enter")
    approver.tab_to(approver.radio("product"), "ArrowDown", "ArrowDown")
    approver.tab_to(approver.field("Name of your role"))
    keys.type("Legal")
    approver.tab_to(approver.radio(re.compile("^Approve")), "ArrowDown")
    approver.tab_to(approver.field("Your reason"))
    keys.type("Made up.")
    sign_off = approver.saved_by(lambda: approver.tab_to(approver.button("Sign with"), "Enter"))
    expect(page.get_by_role("heading", name="Signed.")).to_be_focused()

    verified = collected(office, site, record, {"legal": passkey}, [sign_off])
    assert (verified.code, verified.json["clearance"]["status"]) == (4, "rejected")
    last = verified.json["signatures"]["sign_offs"][-1]
    assert (last["role"], last["name"], last["comment"]) == ("legal", "Test counsel", "Made up.")


def test_the_issued_bytes_are_shown_and_signed_without_later_sign_offs(approver, office):
    record = office.folder / "half"
    approver.make_passkey("Test approver")
    approver.open(record)
    expect(approver.page.get_by_text("Others have signed this file since")).to_be_visible()
    assert approver.page.locator("iframe").get_attribute("srcdoc").encode() == issued_bytes(record)
    approver.decide("safety", "Approve")
    claim = read(approver.sign())["claim"]
    assert claim["page"] == hashlib.sha256(issued_bytes(record)).hexdigest()
    assert claim["record"] == hashlib.sha256((record / "record.json").read_bytes()).hexdigest()


def test_a_second_passkey_leaves_the_first(approver):
    first = read(approver.make_passkey("Test approver"))
    approver.visit()
    second = read(approver.make_passkey("Test approver"))
    assert first["credential_id"] != second["credential_id"]
    assert [passkey["isResidentCredential"] for passkey in approver.passkeys()] == [True, True]


def test_each_missing_answer_is_asked_for_at_its_field(approver, office):
    def stops(button, words, field):
        approver.button(button).click()
        approver.is_told(words)
        expect(field).to_be_focused()

    approver.page.get_by_text("First time here?").click()
    stops("Make my", "Type your name", approver.field("Your full name"))
    approver.open(office.folder / "failed")
    expect(approver.page.get_by_role("radio", checked=True)).to_have_count(0)
    expect(approver.radio(re.compile("^Approve"))).to_have_count(0)
    stops("Sign with", "Choose your role", approver.radio("product"))
    approver.radio("Another role").check()
    stops("Sign with", "Type the name of your role", approver.field("Name of your role"))
    approver.radio("safety").check()
    stops("Sign with", "Choose your decision", approver.radio("Accept the risk until 2"))
    approver.decide("safety", "Accept the risk", " \n")
    stops("Sign with", "needs a reason", approver.field("Your reason"))
    approver.field("Your reason").fill("x" * 601)
    stops("Sign with", "It has 601 characters", approver.field("Your reason"))


def test_a_missing_passkey_or_a_cancelled_prompt_loses_nothing(approver, office):
    approver.open(office.folder / "waiting")
    approver.decide("safety", "Reject", "Made up.")
    approver.button("Sign with").click()
    approver.is_told("Nothing was signed")
    approver.page.get_by_role("link", name="make a passkey").click()
    approver.page.keyboard.type("Test approver")
    approver.confirms(False)
    approver.button("Make my").click()
    approver.is_told("No passkey was made")
    approver.confirms(True)
    assert read(approver.saved_by(approver.button("Make my").click))["name"] == "Test approver"

    approver.confirms(False)
    approver.button("Sign with").click()
    approver.is_told("If you cancelled the prompt")
    approver.confirms(True)
    approver.choose(office.folder / "waiting/record.pdf")
    approver.is_told("That is a PDF")
    expect(approver.button("Sign with")).to_be_hidden()
    approver.open(office.folder / "waiting")
    claim = read(approver.sign())["claim"]
    assert (claim["role"], claim["decision"], claim["comment"]) == ("safety", "reject", "Made up.")


def test_a_failure_of_the_device_or_the_browser_is_named(approver, office):
    def fails(method, error):
        approver.page.evaluate(f"() => {{ {method} = () => Promise.reject(new DOMException('Made up.', '{error}')) }}")

    approver.page.get_by_text("First time here?").click()
    approver.field("Your full name").fill("Test approver")
    for error, words in {"ConstraintError": "cannot make a passkey", "UnknownError": "UnknownError: Made up."}.items():
        fails("navigator.credentials.create", error)
        approver.button("Make my").click()
        approver.is_told(words)
    fails("File.prototype.arrayBuffer", "NotFoundError")
    approver.choose(office.folder / "waiting/record.html")
    approver.is_told("could not be read")


def test_a_decision_can_be_saved_again_or_changed_but_reaches_no_other_record(approver, office):
    approver.make_passkey("Test approver")
    approver.open(office.folder / "waiting")
    approver.decide("safety", "Approve", "Made up.")
    first = read(approver.sign())
    assert read(approver.saved_by(approver.page.get_by_role("link", name="Save the file again").click)) == first
    expect(approver.page.get_by_text("Send only the newest")).to_be_hidden()
    approver.button("Change it").click()
    approver.radio("Reject").check()
    assert read(approver.sign())["claim"]["decision"] == "reject"
    expect(approver.page.get_by_text("Send only the newest")).to_be_visible()

    approver.open(office.folder / "failed")
    expect(approver.page.get_by_role("radio", checked=True)).to_have_count(0)
    expect(approver.field("Your reason")).to_have_value("")


def test_each_file_that_is_no_record_is_named(approver, office, blank_pdfs, tmp_path):
    record, trust = office.folder / "plain", ["--trust", office.issuers]
    signing, archive = [*trust, "--key", office.key("ci")], ["--archive", tmp_path / "archive"]
    assert run("handoff", record, *signing, "--out", tmp_path / "handoff").code == 0
    assert run("archive", "add", record, *signing, *archive).code == 0
    assert run("archive", "report", *trust, *archive, "--out", tmp_path / "register.html").code == 0
    page = (record / "record.html").read_bytes()
    approver.open(record)
    changed = {
        "saved.html": approver.page.frames[1].content().encode(),
        "saved.mhtml": b"MIME-Version: 1.0\r\n\r\n" + quopri.encodestring(page),
        "line-ends.html": page.replace(b"\n", b"\r\n"),
        "cut.html": page[: len(page) // 2],
        "edited.html": page.replace(b"A made-up test", b"A real test"),
    }
    for name, data in {**changed, "empty.html": b""}.items():
        (tmp_path / name).write_bytes(data)
    with (tmp_path / "film.html").open("wb") as file:
        file.truncate(200_000_000)

    told = {
        tmp_path / "handoff/handoff.html": "That is a handoff",
        tmp_path / "register.html": "That is the register",
        record / "record.json": "not a release record",
        tmp_path / "empty.html": "not a release record",
        tmp_path / "film.html": "too large",
        TESTS / "format-1/record/record.html": "older version",
        TESTS / "format-2/archive/entries/000001/record/record.html": "older version",
    } | {tmp_path / name: "has changed since it was issued" for name in changed}
    for file, words in told.items():
        approver.choose(file)
        approver.is_told(words)
    approver.drop(record / "record.json", record / "record.pdf")
    approver.is_told("more than one file")


def test_each_place_where_passkeys_cannot_work_is_named(approver, site):
    page = approver.page
    told = {
        (site.folder / "sign.html").as_uri(): "opened as a file",
        f"http://127.0.0.1:{site.server_port}/sign.html": "an address that is a number",
        f"http://{PLAIN_HOST}:{site.server_port}/sign.html": "need a secure connection",
    }
    for address, words in told.items():
        page.goto(address)
        approver.is_told(words)
        expect(page.get_by_role("main")).to_be_hidden()

    (site.folder / "around.html").write_text(
        f'<iframe src="{site.origin}/sign.html" allow="publickey-credentials-get">'
    )
    page.goto(f"http://127.0.0.1:{site.server_port}/around.html")
    expect(approver.frame.get_by_text("does not work inside another page")).to_be_visible()
    expect(approver.frame.get_by_role("main")).to_be_hidden()

    page.add_init_script("if (location.search === '?old-browser') delete window.PublicKeyCredential")
    page.goto(f"{site.origin}/sign.html?old-browser")
    approver.is_told("This browser cannot use passkeys")


def test_a_record_runs_no_script_and_makes_no_request(approver, office, site, tmp_path):
    """As its issuer might write it: with no policy of its own, and with a byte that is not UTF-8."""
    picture = b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>').decode()
    added = f"""<p id="proof">Nothing ran.</p><script>proof.textContent = parent.document.title = "Ran"</script>
        <img src="/picture" onerror="proof.textContent = 'Ran'"><link rel="stylesheet" href="/style">
        <meta http-equiv="refresh" content="0; url=/moved"><a href="{site.origin}/away">A way out</a>
        <img alt="Its own picture" src="data:image/svg+xml;base64,{picture}">"""
    issued = issued_bytes(office.folder / "waiting").replace(b"Content-Security-Policy", b"none")
    issued += added.encode() + b"\xff\n"
    seal_as_issued(issued, office, tmp_path)

    approver.make_passkey("Test approver")
    approver.open(tmp_path)
    approver.frame.get_by_text("A way out").click()
    approver.decide("safety", "Approve")
    assert read(approver.sign())["claim"]["page"] == hashlib.sha256(issued).hexdigest()
    expect(approver.frame.locator("#proof")).to_have_text("Nothing ran.")
    expect(approver.frame.get_by_alt_text("Its own picture")).to_have_js_property("naturalWidth", 7)
    expect(approver.frame.locator("body")).to_have_css("display", "flex")
    assert site.asked_for == ["/sign.html"]
    assert approver.page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_users_text_stays_text(approver, office, blank_pdfs, tmp_path):
    markup = '<u>"a"</u>'
    release = {"release.system": f"../{markup}", "release.version": markup, "release.owner": markup}
    bundle = save(tmp_path, edit(ANSWERS, release))
    assert run("build", bundle, "--key", office.key("ci"), "--out", tmp_path / "record").code == 0
    approver.make_passkey(markup)
    approver.open(tmp_path / "record")
    approver.field("Name of your role").fill(markup)
    approver.radio("Reject").check()
    approver.field("Your reason").fill(markup)
    assert approver.sign().name == "u-a-u-u-a-u-u-a-u-reject.signoff"
    expect(approver.page.locator("dl")).to_contain_text(f"../{markup} {markup}")
    expect(approver.page.locator("u")).to_have_count(0)


def test_on_a_phone_only_the_page_scrolls_and_the_records_links_work(approver, office, site, tmp_path):
    page = approver.page
    linked = issued_bytes(office.folder / "waiting").replace(b"<h1", b'<a href="#last">To the end</a><h1', 1)
    seal_as_issued(linked + b'<p id="last">The end</p>\n', office, tmp_path)
    approver.open(tmp_path)
    page.set_viewport_size(PHONE)
    fits = """() => {
        const outer = document.documentElement, inner = frames[0].document.documentElement;
        return outer.scrollWidth <= 390 && inner.scrollWidth <= 390 && inner.scrollHeight <= inner.clientHeight;
    }"""
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    assert page.evaluate(fits)
    target = approver.frame.locator("#last")
    expect(target).not_to_be_in_viewport()
    approver.frame.get_by_role("link", name="To the end").click()
    expect(target).to_be_in_viewport()
    expect(page.get_by_role("link", name="Go to your decision")).to_be_in_viewport()
    assert site.asked_for == ["/sign.html"]
