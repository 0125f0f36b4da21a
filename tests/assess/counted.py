"""Made-up counted bundles, built with no parsing and no rows."""

from releaserecord.record.counted.bundle import Counted

RELEASE = {"system": "assistant", "version": "1", "purpose": "A made-up test.", "owner": "Test team"}
DATASET = {"name": "winter", "split": "held_out", "sampling": "random", "eligibility": "All.", "labels": "Made up."}
QUEUE = {
    "owner": "Support desk",
    "wait_target": {"within": "15 min", "share": 0.9},
    "unresolved": 0,
    "fallback": "An email.",
    "load": {"requests_per_hour": 100},
    "capacity": {"reviewers": 8, "handling_time": "6 min", "measured_on": "Made up."},
}


def of_answers(queue=None, **keys):
    """One evaluation of answers, named `e`, with these keys."""
    evaluation = {
        "kind": "answers",
        "dataset": DATASET,
        "abstention": {"rule": "When unsure."},
        "costs": {"unit": "minutes", "wrong_answer": 120, "escalation": 6},
        "gates": [{"metric": "selective_risk", "at_most": 0.025}, {"metric": "coverage", "at_least": 0.35}],
    }
    bundle = {"format": 1, "release": RELEASE, "evaluations": {"e": evaluation | keys}, "queue": queue}
    return Counted.model_validate(bundle)


def class_counts(cells):
    """The counts for (label, prediction) → requests, with the classes a, b and c, and "" for none."""
    confusion = {actual: {predicted: cells[actual, predicted] for predicted in "abc"} for actual in "abc"}
    labelled = sum(sum(row.values()) for row in confusion.values())
    unlabelled = {name: cells["", name] for name in "abc"}
    return {
        "coverage": {"eligible": cells.total(), "answered": labelled + sum(unlabelled.values())},
        "label_completion": {"labelled": labelled, "unlabelled": unlabelled},
        "support": {name: sum(confusion[name].values()) + cells[name, ""] for name in "abc"},
        "confusion": confusion,
    }


def of_classes(cells, gates=(), prevalence=None, **keys):
    """One evaluation of the classes a, b and c, with any other keys. With a prevalence, its set is enriched."""
    evaluation = {
        "kind": "classes",
        "classes": ["a", "b", "c"],
        "positive_class": "a",
        "dataset": DATASET | {"sampling": "enriched" if prevalence else "random", "prevalence": prevalence},
        "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 100, "wrong_answer": 20, "escalation": 6},
        "counts": class_counts(cells),
        "gates": gates,
    }
    return of_answers(**evaluation | keys)
