"""Rules on a baseline's rows."""

from collections.abc import Iterator

from releaserecord.counting.rows.baseline import SideBySide
from releaserecord.counting.rows.requests import Requests
from releaserecord.problems import Problem
from releaserecord.text import fold


def runs_at_the_cutoff_it_borrows(sides: SideBySide) -> Iterator[Problem]:
    """A baseline that is cut at this release's cutoff, though its own rows show another, could be made to look bad."""
    before = sides.before
    cutoff = before.terms.cutoff
    if sides.own_cutoff or cutoff is None or not before.has("prediction"):
        return
    found = before.loaded.find(before.engine, _predicted_otherwise(before), "true", "r_prediction")
    if found:
        message = f"the baseline's predictions are not those of this release's cutoff, {cutoff.at_least:g}"
        fix = "give the cutoff that it runs at, as `baseline.cutoff: {at_least: …, chosen_on: …}`"
        yield before.loaded.problem("counts-disagree", message, found.rows, found.total, fix)


def _predicted_otherwise(requests: Requests) -> str:
    """A relation with the rows whose prediction cell names another class than the cutoff gives."""
    classes = {fold(name): name for name in requests.terms.classes}
    differing = []
    for word, index in requests.engine.all(f"SELECT DISTINCT key_prediction, outcome_index FROM {requests.sums}"):
        by_cutoff = requests.outcomes[index].prediction
        if by_cutoff and classes.get(fold(word), by_cutoff) != by_cutoff:
            differing.append((word, index))
    listed = requests.engine.constants({"key_prediction": "VARCHAR", "outcome_index": "INTEGER"}, differing)
    return f"{requests.rows} JOIN {listed} USING (key_prediction, outcome_index)"


def agrees_on_what_is_eligible(sides: SideBySide) -> Iterator[Problem]:
    """Otherwise a release could improve on its baseline by calling the hard requests ineligible."""
    differing = [move for move in sides.moves if move.before.scope != move.now.scope]
    if differing:
        message = "the baseline and the candidate disagree on which requests are eligible"
        first_rows = [move.first_row for move in differing]
        total = sum(move.rows for move in differing)
        yield sides.before.loaded.problem("baseline-differs", message, first_rows, total)
