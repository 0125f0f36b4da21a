"""The steps of counting, with the rules for a new release between them. Each function raises Refusal."""

from itertools import islice
from pathlib import Path

from releaserecord.counting.engine import Engine
from releaserecord.counting.rows import rules
from releaserecord.counting.rows.baseline.rows import SideBySide
from releaserecord.counting.rows.count.results import count_results
from releaserecord.counting.rows.development import count_development
from releaserecord.counting.rows.interpret.requests import Requests, interpret
from releaserecord.counting.rows.interpret.slicing import Sliced, slice_columns, slice_requests
from releaserecord.counting.rows.load.file import LoadedRows, load_rows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.rows.rules.dimensions import Dimension
from releaserecord.problems import Place, Problem, collecting, refuse_if_any
from releaserecord.record.counted.evaluation import Baseline, Development, Results
from releaserecord.record.counted.slices import columns_of


def read_requests(engine: Engine, path: Path, instructions: Instructions) -> Requests:
    """Loads a file and gives each row its outcome."""
    file = load_rows(engine, path, instructions)
    problems: list[Problem] = []
    with collecting(problems):
        requests = interpret(file)
    with engine.reporting(f"Counting {path.name}"):
        problems += rules.check(rules.FOR_FILES, file)
        refuse_if_any(problems)
        refuse_if_any(rules.check(rules.FOR_REQUESTS, requests))
    return requests


def results_of(requests: Requests, place: Place) -> Results:
    """Slices and counts. `place` is that of the evaluation, or of the baseline, in the bundle."""
    sliced = _slice(requests, (*place, "rows", "slices"))
    problems: list[Problem] = []
    with collecting(problems):
        results = count_results(sliced)
    if requests.kind.has_hits:
        problems += rules.check(rules.FOR_HITS, sliced)
    refuse_if_any(problems)
    return results


def baseline_of(sides: SideBySide, place: Place) -> Baseline:
    """Counts a baseline's requests, and what changed since. `place` is that of the baseline."""
    problems: list[Problem] = []
    with collecting(problems):
        results = results_of(sides.before, place)
    problems += rules.check(rules.FOR_BASELINES, sides)
    refuse_if_any(problems)
    return sides.baseline(results)


def development_of(held_out: Requests, development: LoadedRows) -> Development:
    """Counts the development rows, once they are shown to be apart from the test."""
    for rule in rules.FOR_DEVELOPMENT:
        refuse_if_any(rule(held_out, development))
    return count_development(development)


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
        problems += islice(rules.check(rules.FOR_DIMENSIONS, dimension), 1)
    refuse_if_any(problems)
