"""No message holds a secret, whatever its form and wherever it was put. Every key and password here is made up."""

import base64
import random
import traceback

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from world import ANSWERS, ROWS, run, save

import releaserecord
from releaserecord.problems import quoted
from releaserecord.problems.secrecy import HIDDEN, without_secrets

PASSWORD = "quokka7731"
FORMS = ["pem", "base64", "wrapped", "no first line", "one line", "escaped", "pkcs12", "hex", "pin", "scheme", "url"]


@pytest.fixture(scope="module")
def secrets(office):
    """Each form of secret, and the part of it that must not be seen."""
    pem = office.key("ci").read_text()
    key = serialization.load_pem_private_key(pem.encode(), None)
    der = key.private_bytes(serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    body = "\n".join(pem.split("PRIVATE KEY-----")[1].split()[:-1])
    certificate = x509.load_pem_x509_certificate(pem.encode())
    archive = pkcs12.serialize_key_and_certificates(b"ci", key, certificate, None, serialization.NoEncryption())
    whole = {
        "base64": base64.b64encode(pem.encode()).decode(),
        "wrapped": base64.encodebytes(pem.encode()).decode(),
        "no first line": body,
        "one line": body.replace("\n", ""),
        "pkcs12": base64.b64encode(archive).decode(),
    }
    return {form: (text, text) for form, text in whole.items()} | {
        "pem": (pem[: pem.index("-----END")], body),
        "escaped": (pem.replace("\n", "\\n"), body),
        "hex": (der.hex(), der.hex()[72:136]),
        "pin": (f"pkcs11:token=t;object=o?pin-value={PASSWORD}", PASSWORD),
        "scheme": (f"pkcs:token=t;object=o;PIN-VALUE={PASSWORD}", PASSWORD),
        "url": (f"htps://ci:{PASSWORD}@time.invalid/", PASSWORD),
    }


def assert_hidden(secret, said):
    said = "".join(said.replace("│", "").split())  # a usage error is wrapped in a box
    pieces = [line[start : start + 10] for line in secret.split() for start in range(len(line) - 9)]
    assert pieces
    assert not [piece for piece in pieces if piece in said], said


@pytest.mark.parametrize("form", FORMS)
def test_no_command_quotes_a_secret_given_as_a_value(tmp_path, monkeypatch, office, secrets, form):
    monkeypatch.chdir(tmp_path)
    value, secret = secrets[form]
    bundle = save(tmp_path, ANSWERS)
    runs = [
        run("build", bundle, "--out", "new", RELEASERECORD_KEY=value),
        run("build", bundle, "--out", "new", "--key", *value.split()),
        run("check", "--format", "json", "--", value),
        run("check", bundle, "--format", "markdown", RELEASERECORD_TRUST=value),
        run("check", bundle, "--format", value),
        run("check", bundle, value),
        run("verify", "--trust", office.issuers, "--format", "json", "--", value),
        run("archive", "list", "--trust", office.issuers, "--archive", value),
        run("init", "--from", value),
        run("explain", value),
        run(value),
    ]
    for ran in runs:
        assert ran.code in (2, 3), ran.err
        assert_hidden(secret, ran.out + ran.err)


@pytest.mark.parametrize("form", FORMS[:8])
def test_no_command_quotes_a_key_in_the_wrong_file(tmp_path, secrets, form):
    value, secret = secrets[form]
    bundle = save(tmp_path, ROWS, rows=value)
    wrong = tmp_path / "rows.csv"
    runs = [run("check", wrong), run("check", bundle, "--format", "json"), run("check", bundle, "--trust", wrong)]
    runs.append(run("init", tmp_path / "new.yaml", "--from", wrong))
    written = "".join(path.read_text() for path in tmp_path.glob("new.yaml"))
    assert [ran.code for ran in runs[:3]] == [3, 3, 3]
    assert_hidden(secret, written + "".join(ran.out + ran.err for ran in runs))


@pytest.mark.parametrize("form", FORMS)
def test_no_exception_holds_a_secret(tmp_path, office, secrets, form):
    value, secret = secrets[form]
    for job in (
        lambda: releaserecord.build(ANSWERS, value, tmp_path / "new"),
        lambda: releaserecord.check(value),
        lambda: releaserecord.check(ANSWERS, trust=value),
        lambda: releaserecord.verify(value, office.issuers),
    ):
        with pytest.raises(releaserecord.Refusal) as caught:
            job()
        error = caught.value
        chained = f"{error.__context__} {error.__cause__}"
        assert_hidden(secret, f"{error!r} {error.problems} {chained} {traceback.format_exception(error)}")


def test_a_passphrase_in_the_wrong_place_is_not_quoted(tmp_path):
    build = ["build", save(tmp_path, ANSWERS), "--out", tmp_path / "new", "--key"]
    for words in ([PASSWORD], ["ci.pem", PASSWORD], ["ci.pem", f"--passphrase={PASSWORD}"]):
        ran = run(*build, *words)
        assert ran.code in (2, 3)
        assert_hidden(PASSWORD, ran.out + ran.err)


def test_a_bugs_traceback_holds_no_secret(tmp_path, monkeypatch, secrets):
    value, secret = secrets["base64"]

    def fail(_):
        raise ValueError(value)

    monkeypatch.setattr("releaserecord.workflows.check.assess", fail)
    ran = run("check", save(tmp_path, ANSWERS), RELEASERECORD_DEBUG="1")
    assert (ran.code, "Traceback" in ran.err) == (1, True)
    assert_hidden(secret, ran.err)


def test_any_key_is_hidden_and_not_only_cut_short():
    draw = random.Random(1)
    for _ in range(500):
        assert quoted([base64.b64encode(draw.randbytes(121)).decode()]) == f"`{HIDDEN}`"


@pytest.mark.parametrize(
    "text",
    [
        "cannot read /Users/Shared/Projects/ReleaseRecords/SupportRouter/Results2026/rows.csv: No such file",
        "cannot read logs/2026-03-02T12-00-00+01-00_gsm8k_Xk3mPq9ZtRvB7nLw2aYc4D.eval: No such file",
        f"cannot read /srv/CI/runs/{'9f86d081' * 5}/rows.csv",
        f"the head is sha256:{'9f86d081' * 8}",
        "the column `isAnswerGroundedInTheRetrievedDocumentsOfThisTurn` holds `gemini@001`",
        "see https://example.com:8443/path, or write to desk@example.com",
    ],
)
def test_names_paths_and_digests_are_still_shown(text):
    assert without_secrets(text) == text


def test_a_problem_names_a_file_that_exists_however_random_its_name(tmp_path):
    bundle = tmp_path / "k3Xq9ZtRvB7nLw2aYc4DmP8sJf1GhU6eVb5NxT0oQi.yaml"
    bundle.write_text("[]")
    assert run("check", bundle, "--format", "json").json["problems"][0]["file"] == str(bundle)
