"""The rules by which a record is signed off: who must sign, and how long an accepted risk lasts."""

from datetime import date, timedelta
from typing import Literal

from releaserecord.record.base import Complete

RiskRule = int | Literal["forbidden", "forever"]
"""A trust file's `accept_risk`. A number is of days after a record's issue."""
RiskEnd = date | Literal["forbidden", "forever"]
"""The last day of an accepted risk, which ends at 24:00 UTC."""
USUAL_RISK_DAYS = 90


class SignOffRules(Complete):
    """As a record gives them. A handoff carries them, so that it is judged by the same rules."""

    sign_off: list[str]
    """The roles that the bundle names."""
    trust_roles: list[str]
    """Those that the trust file required when it was built."""
    issued_on: date
    accept_risk: RiskEnd


def risk_end(rule: RiskRule, issued_on: date) -> RiskEnd:
    """What a rule means for a record that was issued on this day."""
    if isinstance(rule, int):
        return issued_on + timedelta(days=rule)
    return rule


def stricter(first: RiskEnd, second: RiskEnd) -> RiskEnd:
    """`forbidden`, or else the earlier day."""
    if "forbidden" in (first, second):
        return "forbidden"
    days = [end for end in (first, second) if isinstance(end, date)]
    return min(days) if days else "forever"
