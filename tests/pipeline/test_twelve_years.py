"""Twelve years of one archive, through the commands: keys are replaced, someone leaves, and certificates expire."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml
from pki import authority, issue
from world import ANSWERS, edit, run, save

START = datetime.now(UTC).replace(hour=12, tzinfo=None)
YEARS_VALID = {
    "ci-1": (0, 3),
    "ci-2": (2, 8),
    "ci-3": (7, 15),
    "leaver": (0, 4),
    "successor": (0, 6),
    "time-1": (0, 5),
    "time-2": (4, 10),
    "time-3": (9, 20),
}


def in_year(year):
    return START + timedelta(days=round(365 * year))


class Company:
    """Made-up keys, a trust file that lists them all, and an archive."""

    def __init__(self, folder, clock):
        self.folder = folder
        self.clock = clock
        self.holders = {}
        for name, (first, last) in YEARS_VALID.items():
            self.holders[name] = issue(name, days=(365 * first - 2, 365 * last), stamps=name.startswith("time"))
            self.holders[name].save(folder / name)
        self.keys = {
            "issuers": ["ci-1.crt", "ci-2.crt", "ci-3.crt"],
            "approvers": {"safety": ["leaver.crt", "successor.crt"]},
            "timestamp_authorities": ["time-1.crt", "time-2.crt", "time-3.crt"],
            "archive": "archive",
        }
        (folder / "archive").mkdir()

    def go_to(self, year):
        self.clock(in_year(year).isoformat())

    def end(self, listed, name, year):
        until = in_year(year).date().isoformat()
        listed[listed.index(f"{name}.crt")] = {"certificate": f"{name}.crt", "until": until}

    def run(self, *words, **other_keys):
        keys = {key: value for key, value in (self.keys | other_keys).items() if value is not None}
        (self.folder / "trust.yaml").write_text(yaml.safe_dump(keys))
        return run(*words, "--trust", self.folder / "trust.yaml")

    def sign(self, key, time, *words, **other_keys):
        words = (*words, "--key", self.folder / f"{key}.pem")
        if time is None:
            return self.run(*words, **other_keys)
        with authority(self.holders[time]) as url:
            return self.run(*words, "--timestamp-url", url, **other_keys)

    def build(self, version, issuer, time=None):
        bundle = save(self.folder, edit(ANSWERS, {"release.system": f"system-{version}", "sign_off": ["safety"]}))
        succeeds(self.sign(issuer, time, "build", bundle, "--out", self.folder / version))

    def decide(self, version, approver, time=None, decision="approve", **other_keys):
        words = ("--role", "safety", "--decision", decision, "--comment", "Read it.")
        return self.sign(approver, time, "approve", self.folder / version, *words, **other_keys)

    def add(self, version, issuer, time=None):
        return self.sign(issuer, time, "archive", "add", self.folder / version)

    def release(self, version, issuer, approver, time=None):
        self.build(version, issuer, time)
        succeeds(self.decide(version, approver, time))
        succeeds(self.add(version, issuer, time))

    def renew(self, issuer, time):
        succeeds(self.sign(issuer, time, "archive", "renew"))

    def verify(self, path, **other_keys):
        ran = self.run("verify", self.folder / path, "--format", "json", **other_keys)
        return ran.code, ran.json

    def status(self, path):
        code, found = self.verify(path)
        assert found["authentic"], found
        return code, found["clearance"]["status"]


def succeeds(ran):
    assert ran.code == 0, ran


@pytest.fixture
def company(tmp_path, clock, blank_pdfs):
    company = Company(tmp_path, clock)
    company.go_to(0)
    return company


def test_honest_records_read_the_same_for_twelve_years(company):
    company.release("stamped", "ci-1", "leaver", "time-1")
    company.release("unstamped", "ci-1", "leaver")
    company.build("rejected", "ci-1")
    company.decide("rejected", "leaver", decision="reject")
    succeeds(company.add("rejected", "ci-1"))
    company.build("unarchived", "ci-1", "time-1")
    succeeds(company.decide("unarchived", "leaver", "time-1"))
    expected = {"stamped": (0, "cleared"), "unstamped": (0, "cleared"), "rejected": (4, "rejected")}

    def reads_as_it_should():
        assert {version: company.status(version) for version in expected} == expected
        succeeds(company.run("archive", "verify"))

    company.end(company.keys["approvers"]["safety"], "leaver", 1)
    company.go_to(2)
    reads_as_it_should()
    assert "issuer's word" in company.run("verify", company.folder / "unstamped").out

    company.go_to(2.5)
    company.renew("ci-2", "time-1")
    company.end(company.keys["issuers"], "ci-1", 2.5)
    company.go_to(4.5)  # the first issuer's and the leaver's certificates have expired
    company.release("later", "ci-2", "successor", "time-2")
    expected["later"] = (0, "cleared")
    assert company.status("unarchived") == (0, "cleared")

    company.go_to(9.5)  # so have the first authority's, the second issuer's and the successor's
    reads_as_it_should()
    company.renew("ci-3", "time-3")

    company.go_to(12)
    reads_as_it_should()
    assert company.status("stamped/record.pdf") == company.status("unstamped/record.html") == (0, "cleared")
    listed = company.run("archive", "list")
    assert listed.code == 0 and all(f"system-{version}" in listed.out for version in expected)

    code, found = company.verify("unarchived")
    assert (code, found["expired"], found["cleared"]) == (5, True, False)
    assert found["signatures"]["issuer"]["name"] == "ci-1"
    assert [(each["name"], each["decision"]) for each in found["signatures"]["sign_offs"]] == [("leaver", "approve")]
    ran = company.run("verify", company.folder / "unarchived")
    said = ran.err
    assert said.startswith("Expired: intact, signing time unproven") and "altered" not in said
    assert "the certificate of time-1 expired" in said and "Approved for safety by leaver" in ran.out


@pytest.mark.parametrize("time", [None, "time-1"])
def test_a_sign_off_made_after_its_signers_last_day_does_not_clear(company, time):
    company.build("late", "ci-1")
    company.end(company.keys["approvers"]["safety"], "leaver", 1)
    company.go_to(2)
    refused = company.decide("late", "leaver", time)
    assert refused.code == 3 and "only until" in refused.err

    succeeds(company.decide("late", "leaver", time, approvers={"safety": ["leaver.crt"]}))
    assert company.status("late") == (4, "not-cleared")
    company.add("late", "ci-1")
    code, found = company.verify("late")
    assert code == 4 and "until" in found["clearance"]["reason"]


def test_a_backdated_sign_off_does_not_clear(company):
    company.build("backdated", "ci-1")
    company.end(company.keys["approvers"]["safety"], "leaver", 1)
    company.go_to(2)
    company.release("honest", "ci-1", "successor")

    company.go_to(0.5)
    succeeds(company.decide("backdated", "leaver", archive=None))
    refused = company.add("backdated", "ci-1")
    assert refused.code == 1 and "no later entry may be dated before it" in refused.err
    company.go_to(2.1)
    assert company.status("backdated") == (4, "not-cleared")
    assert company.status("honest") == (0, "cleared")
