from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from world import ANSWERS, CLASS_ROWS, DROP, THRESHOLD, E, assessed, edit, figures, sliced

from releaserecord import check
from releaserecord.bundle.metrics import METRICS

CLASS_OR_NONE = st.sampled_from(["a", "a", "b", "c", ""])
REQUESTS = st.lists(
    st.tuples(CLASS_OR_NONE, CLASS_OR_NONE, st.sampled_from(["x", "y"]), st.integers(1, 60)), min_size=1, max_size=20
)
HEADER = ["label", "prediction", "part", "count"]


def typed(requests):
    def total(keep):
        return sum(n for label, prediction, _, n in requests if keep(label, prediction))

    cells = Counter()
    for label, prediction, _, n in requests:
        cells[label, prediction] += n
    return {
        "coverage": {"eligible": cells.total(), "answered": total(lambda label, prediction: prediction)},
        "label_completion": {
            "labelled": total(lambda label, prediction: label and prediction),
            "unlabelled": {name: cells["", name] for name in "abc"},
        },
        "support": {name: sum(cells[name, other] for other in ("a", "b", "c", "")) for name in "abc"},
        "confusion": {actual: {predicted: cells[actual, predicted] for predicted in "abc"} for actual in "abc"},
    }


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


@settings(max_examples=60)
@given(REQUESTS, st.data(), st.sampled_from([None, "5%"]))
def test_removing_a_label_never_turns_a_gate_into_a_pass(requests, data, prevalence):
    limits = {"rate": [0.1, 0.3, 0.5, 0.7, 0.9], "count": [0, 10, 50], "cost": [10, 30, 60]}
    usable = [m for m in METRICS.values() if "classes" in m.kinds and m.name != "end_to_end_success"]
    gates = [{"metric": metric.name, metric.rule: limit} for metric in usable for limit in limits[metric.unit]]
    changes = {E + "rows": DROP, E + "gates": gates, E + "dataset.sampling": "enriched" if prevalence else "random"}
    bundle = edit(CLASS_ROWS, changes | {E + "dataset.prevalence": prevalence})
    label, prediction, part, n = requests[index := data.draw(st.integers(0, len(requests) - 1))]
    removed = data.draw(st.integers(1, n))
    fewer = [
        *requests[:index],
        *requests[index + 1 :],
        (label, prediction, part, n - removed),
        ("", prediction, part, removed),
    ]
    before, after = (check(edit(bundle, {E + "counts": typed(rows)})) for rows in (requests, fewer))
    for old, new in zip(before.gates, after.gates, strict=True):
        assert new.status != "pass" or old.status == "pass", (old, new)
