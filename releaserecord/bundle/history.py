"""What an archive knew of a system when its record was built."""

from pydantic import Field

from releaserecord.bundle.base import Model
from releaserecord.bundle.evaluation import Gate
from releaserecord.bundle.queue import WaitTarget
from releaserecord.bundle.scalars import Amount, Count, Name, Names, Sha256


class EarlierGate(Model):
    evaluation: Name = Field(description="The evaluation that the gate belonged to.")
    gate: Gate = Field(description="The gate as that record had it.")
    now: Amount | None = Field(None, description="Its looser limit now. Absent: the gate was dropped.")


class History(Model):
    """Set by `build --archive`: what the archive knew of this system."""

    head: Sha256 | None = Field(None, description="The archive's head digest when this was read.")
    records: Count = Field(description="Earlier records of this system.")
    attempts: Count = Field(description="Earlier records of this version.")
    not_passed: Count = Field(description="How many of those attempts did not pass.")
    rejections: Count = Field(description="How many of those attempts were rejected.")
    loosened: list[EarlierGate] = Field([], description="Gates loosened or dropped since an earlier record.")
    wait_target: WaitTarget | None = Field(None, description="An earlier record's target, if it was stricter.")
    uses: dict[Name, Count] = Field({}, description="Evaluation → earlier records that used its held-out set.")
    swept: Names = Field([], description="Evaluations whose held-out set met this version under another threshold.")
