"""A made-up later version of the product, which must still verify the frozen samples."""

from releaserecord.assess import assessment, listing, methods
from releaserecord.bundle import rules
from releaserecord.bundle.parsing import scalars
from releaserecord.counting.rows import rules as rules_for_rows
from releaserecord.problems import Problem
from releaserecord.record.counted.parts import ESCALATED, RIGHT, WRONG
from releaserecord.record.metrics import METRICS, RateMetric

OWNER_OF_THE_SAMPLES = "Made-up team"


def refuse_everything(*subject):
    yield Problem("bad-value", "a made-up rule refuses this")


def bounds_of_gates_on_the_baseline(fresh):
    return [("gates", index) for index, gate in enumerate(fresh.gates) if gate.rule == "worsens_at_most"]


def become_later_version(monkeypatch):
    """Gives this version a new metric, stricter input rules, a shorter listing and a raised methods number."""
    new = RateMetric(
        name="made_up",
        title="Made up",
        meaning="requests that end right",
        better="higher",
        numerator=RIGHT,
        rest=WRONG | ESCALATED,
        over="requests",
        when_empty="no requests",
    )
    monkeypatch.setitem(METRICS, new.name, new)
    monkeypatch.setattr(scalars, "_NOBODY", {OWNER_OF_THE_SAMPLES.casefold()})
    monkeypatch.setattr(rules, "BUNDLE_RULES", [refuse_everything])
    monkeypatch.setattr(rules, "COUNTED_RULES", [refuse_everything])
    monkeypatch.setattr(rules_for_rows, "FOR_REQUESTS", [refuse_everything])
    monkeypatch.setattr(assessment.assess, "__defaults__", (listing.Listing(3, 1, 1, 1),))
    change = methods.MethodChange(methods.current() + 1, bounds_of_gates_on_the_baseline)
    monkeypatch.setattr(methods, "CHANGES", [*methods.CHANGES, change])
