"""Rules on a baseline's rows."""

from collections.abc import Iterator

from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.rows.baseline.earlier_record import SAY_WHY_UNCHANGED
from releaserecord.counting.rows.baseline.labels import relabelled
from releaserecord.counting.rows.baseline.rows import SideBySide
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.problems import Problem, quoted
from releaserecord.text import fold


def is_not_this_release(sides: SideBySide) -> Iterator[Problem]:
    """A release is never worse than itself. Another threshold, or a few rows fewer, makes no other run."""
    if not sides.unchanged and _has_the_same_rows(sides.now, sides.before):
        path = sides.before.loaded.path
        message = f"the baseline's results, in {path.name}, are byte for byte this release's"
        yield Problem("baseline-is-candidate", message, fix=SAY_WHY_UNCHANGED, file=str(path))


def _has_the_same_rows(now: Requests, before: Requests) -> bool:
    # Each file that this release was read from, by its digest, with the SQL name of its rows' places.
    places = {file.loaded.digest.sha256: file.row_column for file in now.joined} | {now.loaded.digest.sha256: "row"}
    place = places.get(before.loaded.digest.sha256)
    if place is None:
        return _are_the_same_shards(now.loaded, before.loaded)
    sql = f"SELECT 2 * count_if(row IN (SELECT {place} FROM {now.kept_rows})) > count(*) FROM {before.kept_rows}"
    return bool(now.engine.value(sql))


def _are_the_same_shards(now: Loaded, before: Loaded) -> bool:
    """Whether all the files of one are among the other's, in any order. Two runs may well share only some."""
    new, old = ({*(side.digest.parts or [side.digest.sha256])} for side in (now, before))
    return now.where == before.where and (old <= new or new <= old)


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
    classes = requests.vocabulary.classes
    differing = []
    for word, index in requests.engine.all(f"SELECT DISTINCT key_prediction, outcome_index FROM {requests.sums}"):
        by_cutoff = requests.outcomes[index].prediction
        if by_cutoff and classes.get(fold(word), by_cutoff) != by_cutoff:
            differing.append((word, index))
    listed = requests.engine.constants({"key_prediction": "VARCHAR", "outcome_index": "INTEGER"}, differing)
    return f"{requests.rows} JOIN {listed} USING (key_prediction, outcome_index)"


def agrees_on_what_is_eligible(sides: SideBySide) -> Iterator[Problem]:
    """Otherwise a release could improve on its baseline by calling the hard requests ineligible."""
    if sides.joined is None:
        return
    first_rows = []
    total = 0
    sql = f"SELECT old_outcome_index, new_outcome_index, min(first_row), sum(ids) FROM {sides.joined} GROUP BY 1, 2"
    for old, new, first_row, ids in sides.now.engine.all(sql):
        if sides.before.outcomes[old].scope != sides.now.outcomes[new].scope:
            first_rows.append(first_row)
            total += ids
    if total:
        message = "the baseline and the candidate disagree on which requests are eligible"
        yield sides.before.loaded.problem("baseline-differs", message, first_rows, total)


def agrees_on_the_labels(sides: SideBySide) -> Iterator[Problem]:
    """Otherwise a release could beat its own answers. A record shows the change even where no gate asks for it."""
    if sides.now.instructions.declares_a_judge:
        return  # its labels differ from run to run, and can pass no gate against a baseline
    engine, loaded = sides.before.engine, sides.before.loaded
    rows = relabelled(sides)
    found = loaded.find(engine, rows, "true", "r_id") if rows else None
    if found is None:
        return
    cells = "r_id, left(old_label::VARCHAR, 60), left(new_label::VARCHAR, 60)"
    request, old, new = (quoted([cell]) for cell in engine.all(f"SELECT {cells} FROM {rows} ORDER BY row LIMIT 1")[0])
    column = loaded.column("r_relevant" if sides.now.terms.has_lists else "r_label")
    message = (
        f"the baseline and the candidate have other labels for the same requests: for the id {request}, "
        f"`{column}` is {old} in {loaded.path.name}, and {new} in {sides.now.loaded.path.name}"
    )
    fix = (
        f"score both against one set of labels: put `{column}` in one file with the ids, name it in `rows.join`, "
        "and remove that column from both runs; if these are different requests, give them different ids"
    )
    yield loaded.problem("baseline-differs", message, found.rows, found.total, fix)
