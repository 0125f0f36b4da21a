"""Sums each check's verdicts over the answers of a slice."""

from collections import defaultdict

from releaserecord.counting.rows.checks import Verdict
from releaserecord.counting.rows.slicing import Sliced
from releaserecord.record.checks import CheckCounts

ChecksBySlice = dict[str, dict[str, CheckCounts]]
"""Slice → check → its counts."""


def count_checks(sliced: Sliced, value: str) -> ChecksBySlice:
    """For each value of an SQL expression."""
    requests = sliced.requests
    is_answer = requests.having(lambda outcome: outcome.state == "answered")
    found: ChecksBySlice = defaultdict(dict)
    for name, check in requests.checks.items():
        columns = ["n", check.sum_of(Verdict.PASSED), check.sum_of(Verdict.FAILED)]
        sums = ", ".join(f"sum(CASE WHEN {is_answer} THEN {column} ELSE 0 END)" for column in columns)
        sql = f"SELECT {value}, {sums} FROM {sliced.sums_with_checks} GROUP BY 1"
        for value_name, answers, passed, failed in requests.engine.all(sql):
            found[value_name][name] = CheckCounts(passed=passed, failed=failed, unlabelled=answers - passed - failed)
    return found
