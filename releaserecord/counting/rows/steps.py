"""The steps of counting rows. Between them come the rules for a new release, except in a recount.

Each function raises Refusal.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from releaserecord.counting.engine import Engine
from releaserecord.counting.rows import rules
from releaserecord.counting.rows.baseline.rows import SideBySide
from releaserecord.counting.rows.count.results import count_for_gates, count_results
from releaserecord.counting.rows.interpret.requests import Requests, interpret
from releaserecord.counting.rows.interpret.slicing import Sliced, slice_columns, slice_requests
from releaserecord.counting.rows.left_out import LeftOutRows
from releaserecord.counting.rows.load.file import LoadedRows, load_rows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.rows.rules.development import DevelopmentFiles
from releaserecord.counting.rows.rules.dimensions import Dimension
from releaserecord.counting.shards import Files
from releaserecord.problems import Place, Problem, collecting, refuse_if_any
from releaserecord.record.counted.evaluation import Baseline, Development, Results
from releaserecord.record.counted.slices import columns_of


def read_requests(engine: Engine, files: Files, instructions: Instructions) -> Requests:
    """Loads a file and gives each row its outcome."""
    file = load_rows(engine, files, instructions)
    problems: list[Problem] = []
    with collecting(problems):
        requests = interpret(file)
    with engine.reporting(f"Counting {files.name}"):
        problems += _broken(rules.FOR_FILES, file, instructions)
        refuse_if_any(problems)
        refuse_if_any(_broken(rules.FOR_REQUESTS, requests, instructions))
    return requests


def results_of(requests: Requests, place: Place, left_out: LeftOutRows | None = None) -> Results:
    """Slices and counts, and counts again with the rows that were left out.

    `place` is that of the evaluation, or of the baseline, in the bundle. Give `left_out` beside other evaluations.
    """
    sliced = _slice(requests, (*place, "rows", "slices"))
    problems: list[Problem] = []
    with collecting(problems):
        results = count_results(sliced)
    if requests.kind.has_hits:
        problems += _broken(rules.FOR_HITS, sliced, requests.instructions)
    refuse_if_any(problems)
    left_out = left_out or LeftOutRows(requests)
    if results.reading:
        results = results.but(reading=left_out.noted_in(results.reading))
    if every := left_out.with_kept:
        return results.but(with_left_out=count_for_gates(slice_requests(every, slice_columns(every))))
    return results


def baseline_of(sides: SideBySide, place: Place, now: LeftOutRows, before: LeftOutRows) -> Baseline:
    """Counts a baseline's requests, and what changed since. `place` is that of the baseline.

    `now` and `before` are the rows that each system's filters left out. With them, the two are paired again.
    """
    problems: list[Problem] = []
    with collecting(problems):
        results = results_of(sides.before, place, before)
    problems += _broken(rules.FOR_BASELINES, sides, sides.now.instructions)
    refuse_if_any(problems)
    baseline = sides.baseline(results)
    is_compared = any(gate.is_against_baseline for gate in sides.gates)
    if not is_compared or not (now.with_kept or before.with_kept):
        return baseline
    unfiltered = replace(sides, now=now.with_kept or sides.now, before=before.with_kept or sides.before)
    counts = results.with_left_out or Results(counts=results.counts, slices=results.slices)
    return baseline.but(with_left_out=unfiltered.baseline(counts))


def development_of(held_out: Requests, development: LoadedRows) -> Development:
    """Counts the development rows, once they are shown to be apart from the test."""
    files = DevelopmentFiles(held_out, development)
    refuse_if_any(islice(_broken(rules.FOR_DEVELOPMENT, files, held_out.instructions), 1))
    return Development(checked=development.engine.value(f"SELECT count(*) FROM {development.kept_rows}"))


def _slice(requests: Requests, place: Place) -> Sliced:
    """Columns are checked before they are crossed, which would be slow for one that is far past the limit."""
    columns = slice_columns(requests)
    _check_dimensions([Dimension(requests, column.name, column.sizes, place) for column in columns])
    sliced = slice_requests(requests, columns)
    crossings = [name for name in sliced.dimensions if len(columns_of(name)) > 1]
    _check_dimensions([Dimension(requests, name, sliced.sizes(name), place) for name in crossings])
    return sliced


def _check_dimensions(dimensions: list[Dimension]) -> None:
    problems: list[Problem] = []
    for dimension in dimensions:
        problems += _broken(rules.FOR_DIMENSIONS, dimension, dimension.requests.instructions)
    refuse_if_any(problems)


def _broken(
    listed: list[rules.Rule[rules.Subject]], subject: rules.Subject, instructions: Instructions
) -> Iterator[Problem]:
    """The problems that these rules find. Every rule is run from here, so that none can reach an old record."""
    if instructions.is_recount:
        return
    for rule in listed:
        yield from rule(subject)
