"""Bands of scores, across which a draw must be even."""

import numpy as np
import pandas as pd
import pytest

from releaserecord.stats.curve import Scores, bands


@pytest.mark.parametrize("distinct", [3, 11, 12, 500])
def test_each_score_is_in_the_tenth_that_holds_its_middle(distinct):
    random = np.random.default_rng(distinct)
    values = np.r_[np.arange(distinct), random.binomial(distinct - 1, 0.7, 1000)].astype(float)
    kinds, weights = random.integers(0, 2, len(values)), random.integers(1, 4, len(values))
    levels = pd.DataFrame({"all": weights, "marked": weights * kinds}).groupby(values).sum()
    tenth = 10 * (2 * levels["all"].cumsum() - levels["all"]) // (2 * weights.sum())
    expected = levels if distinct <= 11 else levels.groupby(tenth).sum()
    assert bands(Scores(values, kinds, weights), [False, True], 10, 11) == list(map(tuple, expected.values.tolist()))
