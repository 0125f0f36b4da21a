"""The searches for weak slices, beside SciPy and statsmodels."""

import pytest
from counted import of_answers
from scipy.stats import fisher_exact
from statsmodels.stats.multitest import multipletests
from world import counts

from releaserecord.assess.assessment import assess

FAILURES = [30, 25, 19, *[8] * 9]
"""Of 200 requests in each slice. The third stands out only if nobody counts the searches."""
SEARCHES = {
    "weak_slices": lambda n, k: counts(n, n, k),
    "coverage_gaps": lambda n, k: counts(n, n - k, 0),
    "label_gaps": lambda n, k: counts(n, n, 0, unlabelled=k),
}


@pytest.mark.parametrize("search", SEARCHES)
def test_findings_are_corrected_by_holms_method_and_the_strongest_is_first(search):
    block, total = SEARCHES[search], sum(FAILURES)
    slices = {f"t{index}": block(200, k) for index, k in reversed(list(enumerate(FAILURES)))}
    figures = assess(of_answers(counts=block(2400, total), slices={"topic": slices})).evaluations["e"]
    tables = [[[k, 200 - k], [total - k, 2200 - total + k]] for k in FAILURES]
    alone = [fisher_exact(table, alternative="greater").pvalue for table in tables]
    corrected = multipletests(alone, method="holm")[1]
    assert alone[2] < 0.05 < corrected[2]
    assert [(one.where, one.k, one.n, one.rest_k, one.rest_n, one.p) for one in getattr(figures, search)] == [
        ({"topic": f"t{index}"}, k, 200, total - k, 2200, pytest.approx(corrected[index]))
        for index, k in enumerate(FAILURES[:2])
    ]
    assert getattr(figures.searched, search) == 12
