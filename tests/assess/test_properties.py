from collections import Counter

from counted import class_counts, of_classes
from hypothesis import given, settings
from hypothesis import strategies as st
from world import ANSWERS, CLASS_ROWS, DROP, THRESHOLD, E, assessed, edit, figures, sliced

from releaserecord import check
from releaserecord.assess.assessment import assess
from releaserecord.record.metrics import METRICS, CountMetric, RateMetric

CLASS_OR_NONE = st.sampled_from(["a", "a", "b", "c", ""])
REQUESTS = st.lists(
    st.tuples(CLASS_OR_NONE, CLASS_OR_NONE, st.sampled_from(["x", "y"]), st.integers(1, 60)), min_size=1, max_size=20
)
HEADER = ["label", "prediction", "part", "count"]


def by_cell(requests):
    cells = Counter()
    for label, prediction, _, n in requests:
        cells[label, prediction] += n
    return cells


def typed(requests):
    return class_counts(by_cell(requests))


@settings(max_examples=25)
@given(REQUESTS, st.booleans())
def test_rows_and_their_typed_counts_give_one_assessment(tmp_path_factory, requests, expand):
    bundle = edit(CLASS_ROWS, sliced("part") | {"queue": ANSWERS["queue"]})
    rows = [[*request[:3], 1] for request in requests for _ in range(request[3])] if expand else requests
    parts = {part: typed([r for r in requests if r[2] == part]) for part in sorted({r[2] for r in requests})}
    by_hand = edit(bundle, {E + "rows": DROP, E + "counts": typed(requests), E + "slices": {"part": parts}})
    assert figures(assessed(tmp_path_factory.mktemp("p"), bundle, rows=[HEADER, *rows])) == figures(check(by_hand))


@settings(max_examples=20)
@given(REQUESTS, st.randoms(use_true_random=False))
def test_row_order_never_matters(tmp_path_factory, requests, random):
    rows = [
        [*request, random.choice([0.2, 0.5, 0.9]), random.randrange(5), random.choice("pPq")] for request in requests
    ]
    header, bundle = [*HEADER, "score", "group", "kind"], edit(CLASS_ROWS, sliced("part", "kind") | THRESHOLD)
    folder = tmp_path_factory.mktemp("p")
    first = assessed(folder, bundle, rows=[header, *rows]).to_json()
    assert assessed(folder, bundle, rows=[header, *random.sample(rows, len(rows))]).to_json() == first


def gates_on_every_metric():
    gates = []
    for metric in METRICS.values():
        if isinstance(metric, RateMetric):
            limits = [] if metric.needs_review else [0.1, 0.3, 0.5, 0.7, 0.9]
        else:
            limits = [0, 10, 50] if isinstance(metric, CountMetric) else [10, 30, 60]
        if "classes" in metric.kinds:
            gates += [{"metric": metric.name, metric.rule: limit} for limit in limits]
    return gates


@settings(max_examples=60)
@given(REQUESTS, st.data(), st.sampled_from([None, 0.05]))
def test_removing_a_label_never_turns_a_gate_into_a_pass(requests, data, prevalence):
    label, prediction, _, n = data.draw(st.sampled_from(requests))
    removed = data.draw(st.integers(1, n))
    cells, fewer = by_cell(requests), by_cell(requests)
    fewer[label, prediction] -= removed
    fewer["", prediction] += removed
    before, after = (assess(of_classes(each, gates_on_every_metric(), prevalence)) for each in (cells, fewer))
    for old, new in zip(before.gates, after.gates, strict=True):
        assert new.status != "pass" or old.status == "pass", (old, new)
