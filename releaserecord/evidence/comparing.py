"""Two files of requests side by side: a baseline, or development rows."""

from typing import Any

from releaserecord.bundle.scalars import fold
from releaserecord.evidence.counting import totals
from releaserecord.evidence.identity import key_of, marks
from releaserecord.evidence.requests import Requests
from releaserecord.problems import Refusal


def marks_of(requests: Requests) -> list[str]:
    return marks(requests.engine, *requests.identified, requests.evaluation.dataset.name.casefold())


def check_borrowed_cutoff(before: Requests) -> None:
    """A baseline that is cut at the candidate's cutoff must not say, in its own rows, that it runs at another."""
    if not (cutoff := before.evaluation.cutoff) or not before.has("prediction"):
        return
    classes = {fold(name): name for name in before.evaluation.classes}
    differing = [
        (word, kind)
        for word, kind in before.engine.all(f"SELECT DISTINCT k_prediction, kind FROM {before.cells}")
        if (made := before.outcomes[kind].prediction) and classes.get(fold(word), made) != made
    ]
    listed = before.engine.constants({"k_prediction": "VARCHAR", "kind": "INTEGER"}, differing)
    rows = f"{before.rows} JOIN {listed} USING (k_prediction, kind)"
    if found := before.loaded.find(before.engine, rows, "true", "r_prediction"):
        message = f"the baseline's predictions are not those of this release's cutoff, {cutoff.at_least:g}"
        fix = "give the cutoff that it runs at, as `baseline.cutoff: {at_least: …, chosen_on: …}`"
        raise Refusal(before.loaded.problem("counts-disagree", message, *found[:2], fix))


def pair(now: Requests, before: Requests) -> dict[str, Any] | None:
    """What changed for the ids in both files. Refuses when they disagree on which of those are eligible."""
    key = key_of(now.loaded)
    if not now.has("id") or key != key_of(before.loaded) or now.evaluation.kind == "ranking":
        return None
    old, new = (f"(SELECT [{key}] AS key, * FROM {side.identified[1]})" for side in (before, now))
    changes = now.engine.all(
        f"SELECT old.kind, new.kind, sum(least(old.n, new.n)), min(old.row), count(*) FROM {old} AS old "
        f"JOIN {new} AS new USING (key) GROUP BY 1, 2"
    )
    counts = dict.fromkeys(("requests", "fixed", "broken", "newly_escalated", "newly_answered"), 0)
    differing = [
        (row, rows) for was, kind, _, row, rows in changes if before.outcomes[was].scope != now.outcomes[kind].scope
    ]
    if differing:
        message = "the baseline and the candidate disagree on which requests are eligible"
        rows, total = [row for row, _ in differing], sum(rows for _, rows in differing)
        raise Refusal(before.loaded.problem("baseline-differs", message, rows, total))
    for was, kind, n, _, _ in changes:
        first, second = before.outcomes[was], now.outcomes[kind]
        if first.scope == "eligible":
            answered = first.state == "answered", second.state == "answered"
            counts["requests"] += n
            counts["fixed"] += n * (all(answered) and (first.right, second.right) == (False, True))
            counts["broken"] += n * (all(answered) and (first.right, second.right) == (True, False))
            counts["newly_escalated"] += n * (answered == (True, False))
            counts["newly_answered"] += n * (answered == (False, True))
    name = "r_group" if now.has("group") else "r_id"
    eligible = [sum(n for outcome, n in totals(side) if outcome.scope == "eligible") for side in (before, now)]
    if sum(eligible) > 2 * counts["requests"] > 0:  # by group where there are any, as the number of repeats may differ
        old, new = (
            f"SELECT DISTINCT tidy({name}) AS name FROM {side.rows} WHERE {side.eligible}" for side in (before, now)
        )
        alone = f"FROM ({old} UNION ALL {new}) SELECT name GROUP BY 1 HAVING count(*) = 1"
        counts["unmatched"] = now.engine.all(f"SELECT count(*) FROM ({alone})")[0][0]
    return counts if counts["requests"] else None


def one_per_group(requests: Requests) -> str:
    """One eligible request from each group, drawn by the group's name so that row order does not matter."""
    order = "PARTITION BY tidy(r_group) ORDER BY r_score_number, kind"
    return requests.engine.table(
        f"SELECT kind, r_score_number, 1 AS n FROM (SELECT *, sum(n) OVER ({order} ROWS UNBOUNDED PRECEDING) AS upto, "
        "md5_number_lower(tidy(r_group)) % (sum(n) OVER (PARTITION BY tidy(r_group))) AS drawn "
        f"FROM {requests.rows} WHERE {requests.eligible} AND n > 0) WHERE drawn < upto AND drawn >= upto - n"
    )
