"""Counts made-up rows at the layer that holds them, with no bundle file, assessment or signature."""

import csv

from world import edit

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing.load import load
from releaserecord.counting.rows.count.results import count_results
from releaserecord.counting.rows.interpret.requests import interpret
from releaserecord.counting.rows.interpret.slicing import slice_columns, slice_requests
from releaserecord.counting.rows.load.file import load_rows
from releaserecord.counting.rows.steps import read_requests, results_of
from releaserecord.workflows.steps.counting import instructions_for


class Counter:
    """Writes rows to a file and counts them, in one engine for many tests."""

    def __init__(self, engine, folder):
        self.engine = engine
        self.path = folder / "rows.csv"

    def _prepare(self, bundle, rows, changes):
        with self.path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        evaluation = load(edit(bundle, changes or {}), Bundle).evaluations["e"]
        return self.engine, self.path, instructions_for(evaluation, evaluation.rows)

    def requests(self, bundle, rows, changes=None):
        return read_requests(*self._prepare(bundle, rows, changes))

    def with_rules(self, bundle, rows, changes=None):
        return results_of(self.requests(bundle, rows, changes), ("evaluations", "e"))

    def without_rules(self, bundle, rows, changes=None):
        requests = interpret(load_rows(*self._prepare(bundle, rows, changes)))
        return count_results(slice_requests(requests, slice_columns(requests)))
