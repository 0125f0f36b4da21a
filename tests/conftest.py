import os
import shutil
from dataclasses import dataclass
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
    office = Office(folder := tmp_path_factory.mktemp("office"))
    for name in ("ci", "product", "safety", "stranger"):
        assert run("keygen", folder / name, "--name", f"Test {name}", "--no-passphrase").code == 0
    office.trust.write_text("issuers: [ci.crt]\napprovers: {product: [product.crt], safety: [safety.crt]}\n")
    (folder / "model.bin").write_bytes(b"made-up weights")
    plain = edit(ANSWERS, {"release.artifacts": [{"path": "model.bin"}]})
    roles = edit(plain, {"sign_off": ["product", "safety"]})
    for name, bundle in {
        "plain": plain,
        "waiting": roles,
        "failed": edit(roles, {E + "gates.0.at_most": "0.5%"}),
    }.items():
        releaserecord.build(save(folder, bundle), office.key("ci"), folder / name)
    shutil.copytree(folder / "waiting", folder / "half")
    assert office.approve(folder / "half", "product", comment="Fine by <us> & the team.").code == 0
    shutil.copytree(folder / "half", folder / "approved")
    assert office.approve(folder / "approved", "safety").code == 0
    return office
