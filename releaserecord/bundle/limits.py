"""Every limit on input. Past one, the answer is a refusal that names it."""

BUNDLE_BYTES = 5_000_000
DEPTH = 32
NODES = 1_000_000
CLASSES = 1_000
SLICE_VALUES = 1_000
CURVE_POINTS = 1_000
GATE_RESULTS = 20_000
MEMBER_BYTES = 256_000_000
COUNT = 2**53 - 1  # the largest integer that canonical JSON holds
REPLAYED_PER_WEEK = 2_000_000
