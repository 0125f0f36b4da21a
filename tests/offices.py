"""Made-up keys, trust files and signed records, which the `office` fixtures share among tests."""

import fcntl
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from world import ANSWERS, E, edit, run, save

import releaserecord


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


def shared_office(tmp_path_factory, name):
    """Made once for each run: parallel workers share it, and the first to need it makes it."""
    base = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base = base.parent
    office = Office(base / name)
    with open(base / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (base / f"{name}.ready").exists():
            shutil.rmtree(office.folder, ignore_errors=True)
            furnish(office)
            (base / f"{name}.ready").touch()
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
