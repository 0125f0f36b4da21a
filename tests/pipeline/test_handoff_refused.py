"""A handoff is given where a record belongs."""

import json
import re
import shlex
import shutil

import pytest
import yaml
from world import run


@pytest.fixture
def office(blank_office):
    return blank_office


@pytest.fixture
def handoff(tmp_path, office, blank_pdfs):
    signing = ["--trust", office.trust, "--key", office.key("ci")]
    assert run("handoff", office.folder / "approved", *signing, "--out", tmp_path / "handoff").code == 0
    return tmp_path / "handoff"


def test_each_command_says_what_to_do_instead(tmp_path, office, handoff):
    record = office.copy("approved", tmp_path)
    archive = ["--archive", tmp_path / "archive"]
    for path in (handoff, handoff / "handoff.pdf", handoff / "handoff.html"):
        commands = [
            ("as a role on the record", ["approve", path, "--role", "queue", "--decision", "approve"]),
            ("takes no sign-offs", ["collect", path, record]),
            ("takes no sign-offs", ["collect", record, path]),
            ("never archived", ["archive", "add", path, *archive]),
            ("only a record is deployed", ["archive", "event", path, "--what", "deployed", *archive]),
            ("made from the record", ["handoff", path, "--out", tmp_path / "again"]),
        ]
        for words, command in commands:
            ran = run(*command, "--trust", office.trust, "--key", office.key("ci"))
            said = " ".join(ran.err.split())
            assert (ran.code, "error[not-a-record]" in said, words in said) == (3, True, True), said
    assert not (tmp_path / "archive").exists()


def test_the_owner_who_follows_the_steps_has_signed_the_record(tmp_path, office, handoff, monkeypatch, clock):
    options = ["--role", "queue", "--decision", "approve", "--trust", office.trust, "--key", office.key("ci")]
    said = " ".join(run("approve", handoff, *options).err.split())
    keygen, role, approve = re.findall("`(.*?)`", said)[:3]

    monkeypatch.chdir(tmp_path)
    shutil.copytree(office.folder / "approved", "RECORD")
    for certificate in office.folder.glob("*.crt"):
        shutil.copy(certificate, tmp_path)
    assert run(*shlex.split(keygen)[1:], "--no-passphrase").code == 0
    trust = yaml.safe_load(office.trust.read_text())
    trust["approvers"] |= yaml.safe_load(role)
    (tmp_path / "trust.yaml").write_text(json.dumps(trust, default=str))
    assert run(*shlex.split(approve)[1:]).code == 0
    clock(str(trust["approvers"]["queue"]["since"]))
    assert run("verify", office.folder / "approved", "--trust", "trust.yaml").code == 4
    assert run("verify", "RECORD", "--trust", "trust.yaml").code == 0
