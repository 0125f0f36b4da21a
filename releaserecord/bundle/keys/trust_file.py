"""The trust file."""

import re
from datetime import date
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, Tag, model_validator

from releaserecord.bundle.keys.base import FIRST, SECOND, Model, either
from releaserecord.bundle.keys.standards import Standards
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Name, Names, Role, Sha256, Text, Texts
from releaserecord.problems import quoted
from releaserecord.record.documents.sign_off_rules import RiskRule
from releaserecord.text import fold

_DAYS_IN_TWELVE = {"d": 12, "day": 12, "w": 84, "week": 84, "month": 365, "year": 4380}
"""For twelve of each unit, as a month is a twelfth of a year of 365 days."""
_SPAN = re.compile(rf"([0-9]{{1,9}})?[ -]*({'|'.join(_DAYS_IN_TWELVE)})s?")
_MOST_DAYS = 36_500
_AS_A_SPAN = "write a whole number of days, weeks, months or years, such as `90 days`"
_USUAL_PORTS = {"https": 443, "http": 80}
_HOST_NAME = re.compile(r"([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*\.?")


def _day(value: object) -> date:
    spelled = scalars.text(value)
    try:
        return date.fromisoformat(spelled)
    except ValueError:
        raise scalars.invalid(f"is {quoted([value])}, which is not a date", "write it as `2027-06-30`") from None


def _days(value: object, fix: str = _AS_A_SPAN) -> int:
    span = _SPAN.fullmatch(fold(scalars.text(value)))
    if span is None:
        raise scalars.invalid(f"is {quoted([value])}, which is not a span of time with its unit", fix)
    days = int(span[1] or 1) * _DAYS_IN_TWELVE[span[2]] // 12
    if not 0 < days <= _MOST_DAYS:
        raise scalars.invalid(f"is {quoted([value])}, but a span is from 1 day to 100 years", fix)
    return days


def _risk_rule(value: object) -> int | str:
    word = fold(scalars.text(value))
    if word in ("forbidden", "forever"):
        return word
    return _days(value, f"{_AS_A_SPAN}; or `forbidden`, or `forever`")


def _origin(value: object) -> str:
    """An address as a browser spells its origin: in lower case, with no path and no usual port."""
    typed = scalars.text(value)
    fix = "give the page's address, such as `https://sign.example.com`; to try it out, `http://localhost:PORT`"
    try:
        address = urlsplit(typed if "://" in typed else f"https://{typed}")
        host, port = (address.hostname or "").encode("idna").decode(), address.port
    except ValueError:
        raise scalars.invalid(f"is {quoted([value])}, which is not a web address", fix) from None
    if not _HOST_NAME.fullmatch(host):
        raise scalars.invalid(f"is {quoted([value])}, but a passkey needs one host's name, and no IP address", fix)
    is_local = address.scheme == "http" and host.split(".")[-1] == "localhost"
    if address.scheme != "https" and not is_local:
        raise scalars.invalid(f"is {quoted([value])}, but passkeys work only over HTTPS, or on localhost", fix)
    if port in (None, _USUAL_PORTS[address.scheme]):
        return f"{address.scheme}://{host}"
    return f"{address.scheme}://{host}:{port}"


_Origin = Annotated[str, BeforeValidator(_origin), scalars.schema("string", examples=["https://sign.example.com"])]
_Origins = Annotated[list[_Origin], BeforeValidator(scalars.listed, json_schema_input_type=list[_Origin] | _Origin)]
_Day = Annotated[date, BeforeValidator(_day)]
_Days = Annotated[int, BeforeValidator(_days), scalars.schema("string", examples=["180 days"])]
_RiskRule = Annotated[
    RiskRule,
    BeforeValidator(_risk_rule),
    scalars.schema("string", examples=["30 days", "forbidden", "forever"]),
]


class DatedSigner(Model):
    """Someone who has left, or a key that was replaced. What is proven to have been signed by then still counts."""

    certificate: Text = Field(description="The file of certificates, or the `.passkey` file, relative to this file.")
    until: _Day = Field(description="Their last day. It ends at 24:00 UTC.")


class PinnedArchive(Model):
    """An archive, and an entry that it must hold."""

    path: Text = Field(description="The archive's folder, relative to this file.")
    head: Sha256 = Field(description="The digest of an entry, as `archive verify` prints it.")


def _is_mapping(value: object) -> bool:
    return isinstance(value, dict)


def _one_or_more(value: object) -> object:
    if _is_mapping(value):
        return [value]
    return scalars.listed(value)


_Signer = Annotated[Annotated[Text, Tag(FIRST)] | Annotated[DatedSigner, Tag(SECOND)], either(_is_mapping)]
Signers = Annotated[list[_Signer], BeforeValidator(_one_or_more, json_schema_input_type=list[_Signer] | _Signer)]
_Archive = Annotated[Annotated[Text, Tag(FIRST)] | Annotated[PinnedArchive, Tag(SECOND)], either(_is_mapping)]


class ScopedRole(Model):
    """A role that must sign only for some systems, or only for a time."""

    signers: Signers = Field(description="Who may sign for it.", min_length=1)
    systems: Annotated[Names, Field(min_length=1)] | None = Field(
        None, description="The systems that need it, by their `release.system`. Without this key, all do."
    )
    since: _Day | None = Field(None, description="Its first day. It spares what was archived as cleared before then.")
    until: _Day | None = Field(None, description="The last day on which it is required. What it signed still counts.")

    @model_validator(mode="after")
    def _starts_before_it_ends(self) -> Self:
        since, until = vars(self).get("since"), vars(self).get("until")
        if isinstance(since, date) and isinstance(until, date) and since > until:
            message = f"has `since: {since}` after `until: {until}`, so it would never be required"
            raise scalars.invalid(message, "`since` is the role's first day, and `until` its last")
        return self


class SystemKeys(Model):
    """How long a system's releases stay cleared."""

    review_every: _Days | None = Field(None, description="A release that is not reviewed this often is not cleared.")
    accept_risk: _RiskRule | None = Field(
        None, description="How long after a record's issue an accepted risk ends. Without this key, 90 days."
    )


def _is_scoped(value: object) -> bool:
    """One signer with a last day is a mapping too."""
    return isinstance(value, dict) and ("signers" in value or value.keys().isdisjoint({"certificate", "passkey"}))


def _each_once(systems: dict[str, SystemKeys]) -> dict[str, SystemKeys]:
    for name in systems:
        spellings = [other for other in systems if fold(other) == fold(name)]
        if len(spellings) > 1:
            raise scalars.invalid(f"has {quoted(spellings)}, which are one system", "list it once")
    return systems


_Approvers = Annotated[Annotated[Signers, Tag(FIRST)] | Annotated[ScopedRole, Tag(SECOND)], either(_is_scoped)]


class TrustFile(Model):
    """Whose signatures count. Each path is of certificates, their CA or an approver's passkey, from this file."""

    issuers: Signers = Field(description="Who may sign records, handoffs and archive entries.", min_length=1)
    approvers: dict[Role, _Approvers] = Field(
        {}, description="Role → who may sign for it. It must sign every record, but for its `systems` and days."
    )
    signing_page: _Origins = Field([], description="The origins at which passkeys may sign. Keep an old one listed.")
    systems: Annotated[dict[Name, SystemKeys], AfterValidator(_each_once)] = Field(
        {}, description="System → how often it is reviewed, and how long an accepted risk lasts."
    )
    timestamp_authorities: Texts = Field([], description="Whose timestamps prove when a signature was made.")
    withdrawn: Annotated[list[Sha256], BeforeValidator(scalars.listed)] = Field(
        [], description="Ids of records that clear nothing any more."
    )
    archive: _Archive | None = Field(None, description="The archive's folder, relative to this one. It is always used.")
    standards: Standards | None = Field(
        None,
        description="System → evaluation → what a record must have, such as gates. No other system is cleared.",
    )

    @model_validator(mode="before")
    @classmethod
    def _keep_blank_standards(cls, data: object) -> object:
        """A blank key counts as missing elsewhere. Here that would turn "no system is listed" into "anything goes"."""
        if isinstance(data, dict) and "standards" in data and scalars.is_placeholder(data["standards"]):
            return data | {"standards": {}}
        return data
