"""Seeded, made-up rows for a support router: weak on German free-tier tickets, and shy of phone transcripts."""

import math
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from heapq import heapreplace
from pathlib import Path

from releaserecord.example.tables import as_csv

_AS_OF = datetime(2026, 11, 30, 9, 30, tzinfo=UTC)  # as in bundle.yaml
_WEEK = timedelta(weeks=1)
_TICKET_COLUMNS = "ticket gold routed_to confidence review language tier channel"
_QUEUE_COLUMNS = "id arrived started resolved reason action action_state"
_CLASSES = {"search": 50, "billing": 22, "account": 16, "ask_human": 12}
_ACTIONS = ("Refund the last invoice", "Reset the password", "Cancel the subscription", "Change the delivery address")


def _tickets(prefix: str, count: int, seed: int, skill: float) -> Iterator[Sequence[object]]:
    """The same `seed` gives the same tickets; `skill` is the router's."""
    tickets, router = random.Random(seed), random.Random(f"{seed} {skill}")
    for number in range(1, count + 1):
        language = tickets.choices(("en", "de", "fr", "es"), (52, 20, 16, 12))[0]
        tier = tickets.choices(("free", "pro", "enterprise"), (50, 35, 15))[0]
        channel = tickets.choices(("email", "chat", "phone"), (50, 40, 10))[0]
        label = tickets.choices(list(_CLASSES), list(_CLASSES.values()))[0]
        ease = tickets.gauss(0, 1) - 1.3 * (channel == "phone") + 0.5 * (label == "ask_human")
        unlabelled = tickets.random() < (0.035 if ease < -0.3 else 0.002) and ease > -0.9
        logit = 2.1 + 1.1 * ease + router.gauss(0, 0.3)
        odds = math.exp(skill + 1.6 * (logit - 2.1) - 2.0 * ((language, tier) == ("de", "free")))
        routed = label if router.random() < odds / (1 + odds) else router.choice([c for c in _CLASSES if c != label])
        confidence = round(1 / (1 + math.exp(-logit)), 2)
        routed = "TIMEOUT" if router.random() < 0.003 else routed
        review = _review(router, is_escalated=confidence < 0.7 or routed == "TIMEOUT")
        yield f"{prefix}-{number:05}", "" if unlabelled else label, routed, confidence, review, language, tier, channel


def _review(draw: random.Random, is_escalated: bool) -> str:
    if not is_escalated:
        return ""
    return draw.choices(("right", "wrong", ""), (93, 4, 3))[0]


def _queue(start: datetime, as_of: datetime) -> Iterator[Sequence[object]]:
    """Escalations, busiest on weekday daytimes, with a few left open for want of an answer."""
    draw, free = random.Random(3), [0.0] * 5
    now, end, number = 0.0, (as_of - start).total_seconds(), 0

    def stamp(seconds: float) -> str:
        return f"{start + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}" if seconds <= end else ""

    while (now := now + draw.expovariate(30 / 3600)) < end:
        when = start + timedelta(seconds=now)
        busy = (0.12 + 0.88 * math.exp(-(((when.hour - 12.5) / 4.2) ** 2))) * (1 if when.weekday() < 5 else 0.35)
        if draw.random() < busy:
            number += 1
            work, began = draw.lognormvariate(5.75, 0.5), max(now + draw.expovariate(1 / 170), free[0])
            heapreplace(free, began + work)
            stuck = end - now < 3.2 * 86400 and draw.random() < 0.035
            times = stamp(now), stamp(began), stamp(began + work)
            times = (times[0], times[1] if draw.random() < 0.6 else "", "") if stuck else times
            reason = draw.choices(("Low confidence", "Asked for a person", "Router timed out"), (55, 42, 3))[0]
            action = draw.choice(_ACTIONS) if draw.random() < 0.6 else ""
            state = draw.choices(("proposed", "attempted", ""), (65, 25, 10))[0] if action else ""
            yield f"E-{number:05}", *times, reason, action, state


def files() -> dict[str, bytes]:
    """The example, with the dates that its bundle is written with."""
    return {path.name: path.read_bytes() for path in Path(__file__).parent.glob("*.yaml")} | {
        "tickets.csv": as_csv(_TICKET_COLUMNS, _tickets("T", 4000, seed=1, skill=4.6)),
        "tickets-2.3.csv": as_csv(_TICKET_COLUMNS, _tickets("T", 4000, seed=1, skill=3.9)),
        "development.csv": as_csv(_TICKET_COLUMNS, _tickets("D", 3000, seed=2, skill=4.6)),
        "queue.csv": as_csv(_QUEUE_COLUMNS, _queue(_AS_OF - 4 * _WEEK, _AS_OF)),
        "router.model": b"A made-up stand-in for the model file.\n",
    }


def demo_files(now: datetime) -> dict[str, bytes]:
    """The example, an earlier version that fails, and a queue log that runs up to `now`, which is in UTC.

    The bundle's own log moves by whole weeks, so that its figures are the same on any day.
    """
    example = files()
    as_of = _AS_OF + (now - _AS_OF) // _WEEK * _WEEK
    start = as_of - 4 * _WEEK
    bundle = example["bundle.yaml"].decode().replace(f"{_AS_OF:%Y-%m-%d}", f"{as_of:%Y-%m-%d}")
    return example | {
        "bundle.yaml": bundle.encode(),
        "queue.csv": as_csv(_QUEUE_COLUMNS, _queue(start, as_of)),
        "queue-today.csv": as_csv(_QUEUE_COLUMNS, _queue(start, now)),
        "rc1.yaml": _first_candidate(bundle).encode(),
        "tickets-rc1.csv": as_csv(_TICKET_COLUMNS, _tickets("T", 4000, seed=1, skill=2.8)),
        "router-rc1.model": b"A made-up stand-in for an earlier model file.\n",
    }


def _first_candidate(bundle: str) -> str:
    """The same test and gates, for another model."""
    bundle = bundle.replace("version: 2.4.0", "version: 2.4.0-rc1")
    bundle = bundle.replace("router.model", "router-rc1.model")
    bundle = bundle.replace("    development: {rows: development.csv}\n", "")
    return bundle.replace("tickets.csv", "tickets-rc1.csv")
