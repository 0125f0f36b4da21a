"""A classifier's mapping, and each class that a gate is on, are held by the rule on trying again. Rows are made up."""

from attempts import Archive, eased
from world import CLASS_ROWS, DROP, E, edit

CLASSES = {0: "zero", 1: "one", 2: "two", "nil": "one"}
GATES = [{"metric": "accuracy", "at_least": "70%"}, {"metric": "recall", "class": "each", "at_least": "80%"}]
BUNDLE = edit(
    CLASS_ROWS,
    {
        E + "classes": CLASSES,
        E + "positive_class": "none",
        E + "abstention": "never",
        E + "costs": {"unit": "minutes", "wrong_answer": 5},
        E + "gates": GATES,
        "queue": DROP,
    },
)
ROWS = [["id", "label", "prediction"], *([n, n % 3, n % 3 if n % 6 else "nil"] for n in range(600))]


def test_a_miss_cannot_be_tried_again_with_another_mapping_or_fewer_classes(tmp_path):
    archive = Archive(tmp_path, BUNDLE, rows=ROWS)
    easier = [{E + "classes": CLASSES | {"nil": "zero"}}, {E + "gates.1.class": ["one", "two"]}]
    assert [archive.check(changes).verdict for changes in easier] == ["pass", "pass"]
    assert archive.add().verdict == "fail"
    assert [archive.check(changes).verdict for changes in easier] == ["unproven", "unproven"]
    assert "classes" in eased(archive.check(easier[0]))
