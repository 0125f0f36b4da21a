"""Every limit on input. Past one, the answer is a refusal that names it."""

from releaserecord.record.base import LARGEST_COUNT

BUNDLE_BYTES = 5_000_000
DEPTH = 32
NODES = 1_000_000
FILES = 1_000
CLASSES = 1_000
TOP_HITS = 10_000
SLICE_VALUES = 1_000
CURVE_POINTS = 1_000
GATE_RESULTS = 20_000
REVIEWERS = 100_000
MEMBER_BYTES = 256_000_000
COUNT = LARGEST_COUNT
