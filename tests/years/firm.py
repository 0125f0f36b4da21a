"""Does with the real commands what a story's ledger says was done, and reads the product's views."""

import csv
import json
import re

from pki import issue
from stories import LATER_ROLES
from world import UNSLICED, E, counts, edit, run, save

from releaserecord.signing.signature import sha256

ANSWERED = 400
NO_ARCHIVE = "trust-without-archive.yaml"


class Firm:
    """Made-up keys, a trust file and an archive, in one folder."""

    def __init__(self, folder, clock):
        self.folder, self.clock = folder, clock
        self.heads = []
        """The digest of each entry so far."""
        self.ids, self.signed = {}, {}
        """By record."""
        self.issuer = None
        self.handoffs = 0
        (folder / "archive").mkdir()

    def catch_up(self, ledger):
        self.clock(f"{ledger.day}T12:00")
        self.write_trust(ledger)
        *_, self.issuer = ledger.issuers
        for entry in ledger.entries[len(self.heads) :]:
            said = self.append(entry).out
            assert re.findall(r"^Entry (\d+):", said, re.MULTILINE) == [str(entry.number)], said
            self.heads.append(re.search("Head ([0-9a-f]{64})", said)[1])

    def write_trust(self, ledger):
        for name in (*ledger.issuers, "product", *LATER_ROLES):
            if not (self.folder / f"{name}.pem").exists():
                issue(name, days=(-1, 36500)).save(self.folder / name)
        rules = ledger.rules
        keys = {
            "issuers": [as_issuer(name, until) for name, until in ledger.issuers.items()],
            "approvers": {name: as_role(name, role) for name, role in rules.roles.items()},
            "standards": {system: {"e": [gate(limit)]} for system, limit in rules.standards.items()},
            "systems": {system: as_system(system, rules) for system in rules.review_every | rules.accept_risk},
        }
        (self.folder / NO_ARCHIVE).write_text(json.dumps(keys, default=str))
        (self.folder / "trust.yaml").write_text(json.dumps(keys | {"archive": "archive"}, default=str))

    def run(self, *words, trust="trust.yaml"):
        return run(*words, "--trust", self.folder / trust)

    def sign(self, key, *words, trust="trust.yaml", exit_code=0):
        ran = self.run(*words, "--key", self.folder / f"{key}.pem", trust=trust)
        assert ran.code == exit_code, (words, ran)
        return ran

    def append(self, entry):
        if entry.what == "renewal":
            head = ["--head", self.heads[entry.disowns_after - 1]] if entry.disowns_after else []
            return self.sign(entry.key, "archive", "renew", *head)
        folder = self.folder / entry.record.name
        if entry.what == "record":
            self.prepare(entry.record, entry.sign_offs)
            return self.sign(entry.key, "archive", "add", folder)
        options = ["--what", entry.what, "--comment", "Made up.", *(["--uncleared"] if entry.uncleared else [])]
        return self.sign(entry.key, "archive", "event", folder, *options)

    def prepare(self, record, sign_offs):
        """Builds the record if it is new, and gives it the sign-offs that it lacks."""
        folder = self.folder / record.name
        trust = "trust.yaml" if record.saw_the_archive else NO_ARCHIVE
        if record not in self.ids:
            words = ("build", save(self.folder, bundle_of(record)), "--out", folder)
            self.sign(self.issuer, *words, trust=trust, exit_code=0 if record.verdict == "pass" else 4)
            self.ids[record] = sha256((folder / "record.json").read_bytes())
        for signed in sign_offs[len(self.signed.get(record, ())) :]:
            options = ["--role", signed.role, "--decision", signed.decision, "--comment", "Made up."]
            until = ["--until", signed.until] if signed.until else []
            self.sign(signed.role, "approve", folder, *options, *until, trust=trust)
        self.signed[record] = sign_offs

    def hand_off(self, record):
        """The page of a new handoff, and the status that it gives its record."""
        self.handoffs += 1
        out = self.folder / f"handoff-{self.handoffs}"
        self.sign(self.issuer, "handoff", self.page_of(record), "--out", out)
        return out / "handoff.html", json.loads((out / "handoff.json").read_text())["clearance"]["details"]["status"]

    def page_of(self, record):
        return self.folder / record.name / "record.html"

    def verify(self, page, *options):
        return self.run("verify", page, "--format", "json", *options)

    def listed(self, *options):
        """`archive list`, by record."""
        ran = self.run("archive", "list", "--format", "json", *options)
        assert ran.code == 0, ran
        return self.by_record(ran.json)

    def register(self, *options):
        """The register's rows, by record, and those of its deployments."""
        out = self.folder / "register.csv"
        ran = self.run("archive", "report", "--out", out, *options)
        assert ran.code == 0, ran
        with open(out, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        of_records = self.by_record(row for row in rows if row["what"] in ("record", "review"))
        return of_records, {int(row["entry"]): row for row in rows if row["what"] == "deployed"}

    def by_record(self, rows):
        records = {record_id: record for record, record_id in self.ids.items()}
        return {records[row["record"]]: row for row in rows}


def as_issuer(name, until):
    return {"certificate": f"{name}.crt", "until": until} if until else f"{name}.crt"


def as_role(name, role):
    scope = given({"systems": role.system and [role.system], "since": role.since, "until": role.until})
    return {"signers": [f"{name}.crt"], **scope} if scope else [f"{name}.crt"]


def as_system(system, rules):
    keys = given({"review_every": rules.review_every.get(system), "accept_risk": rules.accept_risk.get(system)})
    return {key: f"{value} days" if isinstance(value, int) else value for key, value in keys.items()}


def given(keys):
    return {key: value for key, value in keys.items() if value}


def gate(limit):
    return {"metric": "selective_risk", "at_most": f"{limit}%"}


def bundle_of(record):
    at_the_limit = ANSWERED * record.limit // 100
    wrong = {"pass": 2, "unproven": at_the_limit - 1, "fail": 4 * at_the_limit}[record.verdict]
    changes = {
        "release.system": record.system,
        "release.version": record.version,
        E + "dataset.name": record.test,
        E + "dataset.split": "production" if record.is_review else "held_out",
        E + "counts": counts(1000, ANSWERED, wrong),
        E + "gates": [gate(record.limit), {"metric": "coverage", "at_least": "30%"}],
    }
    return edit(UNSLICED, changes)
