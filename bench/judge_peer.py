"""ppi_py's one-sided 95% upper bound for each test that judge.py sends. It runs in the peers' environment."""

import json
import sys

import numpy as np
from ppi_py import ppi_mean_ci

IS_WRONG, IS_FLAGGED = [1.0, 0.0, 1.0, 0.0], [1.0, 1.0, 0.0, 0.0]


def bound(checked, unchecked):
    labels = np.repeat(IS_WRONG, checked), np.repeat(IS_FLAGGED, checked), np.repeat(IS_FLAGGED, unchecked)
    _, high = ppi_mean_ci(*labels, alpha=0.1)  # two-sided, so 5% above
    return high.item()


bounds = []
for runs in json.load(sys.stdin):
    bounds.append([bound(*run) for run in runs])
print(json.dumps(bounds, allow_nan=False))
