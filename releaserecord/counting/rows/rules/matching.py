"""The rules on comparing free text."""

from collections.abc import Iterator

from releaserecord.counting.rows.interpret.keys import among
from releaserecord.counting.rows.interpret.matching import TOO_MANY_TO_ALL_BE_WRONG, is_unclear
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.problems import Problem, quoted


def markers_are_explained(requests: Requests) -> Iterator[Problem]:
    """`NA` beside a real value is more likely a gap than a wrong answer, but `None` may be the answer."""
    if not requests.compares_free_text:
        return
    is_wrong = requests.having(lambda outcome: outcome.scope == "eligible" and outcome.right is False)
    for role in ("label", "prediction"):
        is_marker = among(requests, f"r_{role}", requests.vocabulary.unexplained_markers)
        # Finding a row's outcome takes the whole comparison, so a file with no marker is cleared without it.
        if not requests.engine.all(f"SELECT 1 FROM {requests.loaded.view} WHERE {is_marker} LIMIT 1"):
            continue
        found = requests.loaded.find(requests.engine, requests.rows, f"{is_marker} AND {is_wrong}", f"r_{role}")
        if found:
            message = (
                f"the {role} column `{requests.loaded.column('r_' + role)}` holds {found.shown}, which may be a gap"
            )
            fix = (
                "list it under `values.unlabelled` to read it as an empty cell, under `values.errored` if the system "
                "failed, or under `values.right` if it is a real answer, to be compared like any other"
            )
            yield requests.loaded.problem("unknown-word", message, found.rows, found.total, fix)


def match_is_chosen_where_it_matters(requests: Requests) -> Iterator[Problem]:
    """Only the user knows whether answers that differ from their labels in these ways are wrong."""
    if requests.compares_free_text and not requests.instructions.rows.match:
        yield from list(_near_matches(requests)) or _no_matches(requests)


def _near_matches(requests: Requests) -> Iterator[Problem]:
    """`Paris.` is `paris`, but `5 mW` is not `5 MW`."""
    engine = requests.engine
    unclear = engine.table(f"SELECT row FROM {requests.loaded.view} WHERE {is_unclear(engine)}")
    if not engine.value(f"SELECT count(*) FROM {unclear}"):
        return
    is_judged = requests.having(lambda outcome: outcome.scope == "eligible" and outcome.right is not None)
    found = requests.loaded.find(engine, f"{requests.rows} JOIN {unclear} USING (row)", is_judged, "r_label")
    if found is None:
        return
    first = min(found.rows)
    label, prediction = engine.all(f"SELECT r_label, r_prediction FROM {requests.loaded.view} WHERE row = ?", first)[0]
    message = (
        "some answers equal their label only if letter case, a final stop, quote marks, the way a number is written or "
        f"the order of a list is ignored, such as {quoted([prediction])} for {quoted([label])}"
    )
    fix = "under `rows`, say `match: loose` if such answers are right, or `match: exact` if they are wrong"
    yield requests.loaded.problem("unclear-match", message, found.rows, found.total, fix)


def _no_matches(requests: Requests) -> Iterator[Problem]:
    """The label may be a grade, or an answer in other words. The system would then be called 100% wrong."""
    compared = [(outcome.right, n) for outcome, n in totals(requests) if outcome.scope == "eligible" and n]
    wrong = sum(n for right, n in compared if right is False)
    if wrong < TOO_MANY_TO_ALL_BE_WRONG or any(right for right, _ in compared):
        return
    is_wrong = requests.having(lambda outcome: outcome.scope == "eligible" and outcome.right is False)
    cells = "left(r_prediction, 60), left(r_label, 60)"
    first = requests.engine.all(f"SELECT row, {cells} FROM {requests.rows} WHERE {is_wrong} ORDER BY row LIMIT 3")
    examples = "; ".join(f"{quoted([prediction])} for {quoted([label])}" for _, prediction, label in first)
    message = f"none of {wrong:,} answers equals its label, such as {examples}"
    fix = "if a column grades the answers, name it as `rows.columns.outcome`; "
    fix += "if they must equal their labels, and so are all wrong, say `match: exact` under `rows`"
    yield requests.loaded.problem("unclear-match", message, [row for row, _, _ in first], len(first), fix)
