"""Did a promptfoo run cover all that its configuration planned?

The planned size is the configuration's tests times their repeats. A `.jsonl` file has no configuration, so it cannot
show that it is whole. Nor can a run with `scenarios`, or one whose tests the file only names. `--filter-range` gives a
part. The other filters leave no mark, so such a run is refused as one that stopped early.
"""

import math
from dataclasses import dataclass
from pathlib import Path

from releaserecord.counting.readers.harnesses.harness import (
    dig,
    list_at,
    stopped_early,
    whole_number,
)
from releaserecord.counting.readers.json.values import JsonObject
from releaserecord.counting.readers.loaded import Run

_FINISH_THE_RUN = (
    "finish the run. A `--filter-…` option looks the same in the file: to run a part, give it a config of its own"
)


@dataclass(frozen=True)
class _Test:
    """One test of the configuration."""

    repeats: int
    variants: int
    """promptfoo runs a test once for each combination of those variables that are lists."""
    is_for_all: bool
    """False if it is only for some providers or prompts."""


def compare_with_plan(path: Path, summary: JsonObject, results: int, tests_run: int) -> Run:
    """What a `.json` file shows of its run's extent.

    `results` are those of one provider and prompt. `tests_run` counts every test and repeat that any of them ran.
    """
    listed = list_at(summary, "config", "tests")
    tests = _written_out(summary, listed)
    fewest = _fewest_results(tests)
    set_size = None
    if tests and len(tests) == len(listed) and not dig(summary, "config", "scenarios"):
        set_size = sum(test.variants for test in tests)
    if set_size and results >= fewest and max(results, tests_run) == _planned_results(tests):
        return Run(extent="whole", set_size=set_size)
    if dig(summary, "runtimeOptions", "filterRange"):
        return Run(extent="part", set_size=set_size)
    if results < fewest:
        return Run(
            extent="part",
            set_size=set_size,
            unfinished=stopped_early(path, results, fewest, "results", _FINISH_THE_RUN),
        )
    return Run(extent="unknown")


def _planned_results(tests: list[_Test]) -> int:
    return sum(test.variants * test.repeats for test in tests)


def _fewest_results(tests: list[_Test]) -> int:
    """What any provider and prompt must have. A setting that the file does not show can turn variants off."""
    return sum(test.repeats for test in tests if test.is_for_all)


def _written_out(summary: JsonObject, listed: list[object]) -> list[_Test]:
    """The other entries name a file or a generator, of any number of tests."""
    return [_test(summary, test) for test in listed if isinstance(test, dict) and "path" not in test]


def _test(summary: JsonObject, test: JsonObject) -> _Test:
    def setting(*keys: str) -> object:
        own = dig(test, *keys)
        return dig(summary, "config", "defaultTest", *keys) if own is None else own

    repeats = setting("options", "repeat") or dig(summary, "runtimeOptions", "repeat")
    variants = 1
    if not setting("options", "disableVarExpansion"):
        variants = _variants(dig(summary, "config", "defaultTest", "vars"), test.get("vars"))
    is_for_all = setting("providers") is None and setting("prompts") is None
    return _Test(whole_number(repeats) or 1, variants, is_for_all)


def _variants(default_variables: object, own_variables: object) -> int:
    variables: JsonObject = {}
    for given in (default_variables, own_variables):
        if isinstance(given, dict):
            variables |= given
    lists = [value for value in variables.values() if isinstance(value, list) and value]
    return math.prod(len(items) for items in lists if isinstance(items[0], str))
