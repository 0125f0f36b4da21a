"""A gate on the AUC under the archive's rule on trying again, and under a standard. The rows are made up."""

from attempts import Archive
from world import CLASS_ROWS, E, edit

from releaserecord.record.standards import Lack, Required, Standard, shortfalls

AUC = {"metric": "auc", "at_least": 0.95}
GUARDS = [{"metric": "recall", "at_least": "60%"}, {"metric": "coverage", "at_least": "35%"}]
BUNDLE = edit(CLASS_ROWS, {E + "classes": ["a", "b"], E + "gates": [AUC, *GUARDS]})


def rows():
    """The AUC is 0.92, and recall 80%."""
    scores = [(n, "a" if n % 2 else "b", n // 2 % 100 + 60 * (n % 2)) for n in range(1000)]
    predicted = ([*row, "a" if row[2] >= 80 else "b"] for row in scores)
    return [["id", "label", "positive_score", "prediction"], *predicted]


def test_a_missed_auc_cannot_be_loosened_or_dropped(tmp_path):
    archive = Archive(tmp_path, BUNDLE, rows=rows())
    assert archive.add().verdict == "fail"
    assert archive.eased({E + "gates.0.at_least": 0.8}) == ["limit-looser"]
    assert "gate-gone" in archive.eased({E + "gates": GUARDS, "release.version": "2"})


def test_adding_it_eases_nothing(tmp_path):
    recall = {"metric": "recall", "at_least": "79%"}
    archive = Archive(tmp_path, edit(BUNDLE, {E + "gates.0": recall}), rows=rows())
    assert archive.add().verdict == "unproven"
    assert archive.eased({E + "gates": [recall, AUC, *GUARDS]}) == []


def test_a_standard_can_require_it(tmp_path):
    counted = Archive(tmp_path, BUNDLE, rows=rows()).check().bundle
    for limit, lacks in ((0.9, []), (0.99, [Lack.LOOSER_LIMIT])):
        standards = {"assistant": {"e": Required(gates=[Standard(metric="auc", at_least=limit)])}}
        assert [found.lack for found in shortfalls(counted, standards)] == lacks
