"""The rule on comparing free text."""

from collections.abc import Iterator

from releaserecord.counting.rows.matching import is_unclear
from releaserecord.counting.rows.requests import Requests
from releaserecord.problems import Problem, quoted


def match_is_chosen_where_it_matters(requests: Requests) -> Iterator[Problem]:
    """`Paris.` is `paris`, but `5 mW` is not `5 MW`. Only the user knows which kind of task this is."""
    if requests.instructions.rows.match or requests.terms.classes:
        return
    if requests.has("outcome") or not requests.has("label"):
        return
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
        "some answers equal their label only if letter case, a final stop, the way a number is written or the order "
        f"of a list is ignored, such as {quoted([prediction])} for {quoted([label])}"
    )
    fix = "under `rows`, say `match: loose` if such answers are right, or `match: exact` if they are wrong"
    yield requests.loaded.problem("unclear-match", message, found.rows, found.total, fix)
