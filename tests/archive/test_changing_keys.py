"""An issuer's key is replaced, in the ordinary way or because it was stolen."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pki import issue
from world import ANSWERS, edit, run

import releaserecord

NAMES = ("old", "other", "new", "safety")


def day(days):
    return (datetime.now(UTC) + timedelta(days)).date()


@dataclass
class Firm:
    """Three issuers, one approver and an archive."""

    folder: Path
    clock: object

    @property
    def trust(self):
        return self.folder / "trust.yaml"

    def go_to(self, days):
        self.clock((datetime.now(UTC) + timedelta(days)).replace(tzinfo=None).isoformat())

    def end(self, **last_days):
        """Writes the trust file, in which only these keys have an `until`."""
        old, other, new, safety = (
            f"{{certificate: {name}.crt, until: {day(last_days[name])}}}" if name in last_days else f"{name}.crt"
            for name in NAMES
        )
        self.trust.write_text(
            f"issuers: [{old}, {other}, {new}]\napprovers: {{safety: [{safety}]}}\narchive: archive\n"
        )

    def signing(self, key):
        return ["--trust", self.trust, "--key", self.folder / f"{key}.pem"]

    def build(self, version, key="old", changes=()):
        bundle = edit(ANSWERS, {"release.version": version, "sign_off": ["safety"], **dict(changes)})
        return releaserecord.build(bundle, self.folder / f"{key}.pem", self.folder / version, trust=self.trust).folder

    def decide(self, record, decision="approve"):
        options = ["--role", "safety", "--decision", decision, "--comment", "A made-up reason."]
        assert run("approve", record, *options, *self.signing("safety")).code == 0
        return record

    def archive(self, command, key, *more):
        return run("archive", command, *more, *self.signing(key))

    def note(self, record, what, key="old"):
        """Gives the new head."""
        ran = self.archive("event", key, record, "--what", what, "--comment", "A made-up reason.")
        assert ran.code == 0, ran
        return ran.out.split()[-1]

    def read(self, *words):
        return run(*words, "--trust", self.trust)


@pytest.fixture
def firm(tmp_path, clock):
    for name in NAMES:
        issue(name).save(tmp_path / name)
    (tmp_path / "archive").mkdir()
    firm = Firm(tmp_path, clock)
    firm.end()
    return firm


@pytest.mark.parametrize("name", ["record.pdf", "record.html"])
def test_a_lone_file_after_a_change_of_keys(firm, name):
    record = firm.build("1")
    unsigned = shutil.copy(record / name, firm.folder)
    head = firm.note(firm.decide(record), "deployed")
    firm.end(old=5)
    firm.go_to(10)
    assert "needs `archive renew`" in firm.read("verify", record / name).err
    assert firm.archive("renew", "new", "--head", head).out.startswith("Entry 3: renewed.\nHead")
    assert firm.read("verify", record / name).code == 0

    ran = firm.read("verify", record / name, "--no-archive")
    assert (ran.code, "cleared" in (ran.out + ran.err).lower()) == (5, False)
    assert all(words in ran.out for words in ("assistant 1", "pass", "Issued by old", "Approved for safety by safety"))
    assert f"only until {day(5)}" in ran.err
    found = firm.read("verify", record / name, "--no-archive", "--format", "json").json
    assert (found["cleared"], found["expired"], found["verdict"], found["version"]) == (False, True, "pass", "1")

    firm.note(record, "withdrawn", "new")
    ran = firm.read("verify", unsigned)
    assert (ran.code, "pass, but the release was withdrawn" in ran.out) == (5, True)
    assert str(firm.folder / "archive/entries/000001/record") in ran.err
