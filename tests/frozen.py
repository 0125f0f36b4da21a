"""The frozen samples of one format, and a record in their archive."""

import re
from dataclasses import dataclass
from pathlib import Path

from world import run

EVIDENCE_AGREES = "the evidence gives the same digests and counts"


def samples_of(format_number):
    return Path(__file__).parent / f"format-{format_number}"


def known_head(samples):
    return re.search("[0-9a-f]{64}", (samples / "README.md").read_text()).group()


def read(samples, *words):
    """Runs a command under the samples' own trust file."""
    return run(*words, "--trust", samples / "trust.yaml", "--format=json")


@dataclass
class Archived:
    samples: Path
    name: str
    entry: int
    verdict: str
    status: str
    exit_code: int

    @property
    def record(self):
        return self.samples / f"archive/entries/{self.entry:06}/record"

    def verify_as_expected(self, *options, file=""):
        ran = read(self.samples, "verify", self.record / file, *options)
        assert ran.code == self.exit_code, ran
        assert (ran.json["verdict"], ran.json["clearance"]["status"]) == (self.verdict, self.status)
        return ran.json
