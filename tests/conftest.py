import fcntl
import os
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from world import ANSWERS, E, edit, run, save

import releaserecord

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
for variable in [name for name in os.environ if name.startswith("RELEASERECORD_")]:
    del os.environ[variable]


@dataclass
class Office:
    """Keys, trust files and records that tests copy before they change anything."""

    folder: Path

    def key(self, name):
        return self.folder / f"{name}.pem"

    @property
    def issuers(self):
        return self.folder / "ci.crt"

    @property
    def trust(self):
        return self.folder / "trust.yaml"

    def copy(self, name, to):
        return Path(shutil.copytree(self.folder / name, to / name))

    def approve(self, record, role, decision="approve", comment="", key=None, trust=None):
        options = ["--role", role, "--key", self.key(key or role), "--decision", decision, "--comment", comment]
        return run("approve", record, "--trust", trust or self.trust, *options)


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """Made once for each run: parallel workers share it, and the first to need it makes it."""
    base = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base = base.parent
    office = Office(base / "office")
    with open(base / "office.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (base / "office.ready").exists():
            shutil.rmtree(office.folder, ignore_errors=True)
            furnish(office)
            (base / "office.ready").touch()
    return office


def furnish(office):
    """`plain` needs no sign-off. `waiting` and `failed` need two; `half` and `approved` are `waiting`, signed off."""
    folder = office.folder
    for name in ("ci", "product", "safety", "stranger"):
        assert run("keygen", folder / name, "--name", f"Test {name}", "--no-passphrase").code == 0
    office.trust.write_text("issuers: [ci.crt]\napprovers: {product: [product.crt], safety: [safety.crt]}\n")
    (folder / "model.bin").write_bytes(b"made-up weights")
    plain = edit(ANSWERS, {"release.artifacts": [{"path": "model.bin"}]})
    waiting = edit(plain, {"sign_off": ["product", "safety"]})
    failed = edit(waiting, {E + "gates.0.at_most": "0.5%"})
    for name, bundle in {"plain": plain, "waiting": waiting, "failed": failed}.items():
        releaserecord.build(save(folder, bundle), office.key("ci"), folder / name)
    shutil.copytree(folder / "waiting", folder / "half")
    assert office.approve(folder / "half", "product", comment="Fine by <us> & the team.").code == 0
    shutil.copytree(folder / "half", folder / "approved")
    assert office.approve(folder / "approved", "safety").code == 0


@pytest.fixture
def blank_pdfs(monkeypatch, office):
    """Documents built in this test have a blank PDF, which is signed as usual. Those of `office` are real."""
    from blank import Blank

    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)


@pytest.fixture
def clock(monkeypatch):
    """`clock("2031-05-01")` moves the product's clock to that time in UTC. It goes on ticking from there."""

    def move_to(time):
        offset = datetime.fromisoformat(time).replace(tzinfo=UTC) - datetime.now(UTC)
        monkeypatch.setattr("releaserecord.clock.now", lambda: datetime.now(UTC) + offset)

    return move_to


@pytest.fixture
def later_version(monkeypatch):
    """The product as a later version might be, with other rules and methods."""
    from later import become_later_version

    become_later_version(monkeypatch)
