"""Which doubts reach a gate on a check or a measure."""

import pytest

from releaserecord.assess.assessment import assess
from releaserecord.record.figures.reasons import Reason
from tests.assess.counted import of_answers

VALUES = {"total": 500, "bins": [[1, 1, 500]]}
COUNTS = {
    "coverage": {"eligible": 500, "answered": 500},
    "label_completion": {"labelled": 500, "unlabelled": 0},
    "wrong": 0,
    "checks": {"grounded": {"passed": 500, "failed": 0}},
    "measures": {"latency": VALUES, "length": VALUES},
}
GATES = [
    {"check": "grounded", "at_least": 0.9},
    {"measure": "latency", "percentile": 95, "at_most": 2},
    {"measure": "length", "percentile": 95, "at_most": 2},
]


@pytest.mark.parametrize(
    ("reading", "reasons"),
    [
        ({}, [None, None, None]),
        ({"extent": "part"}, [Reason.PART_OF_SET] * 3),
        ({"judge": "model-x"}, [None, None, None]),
    ],
)
def test_a_doubt_reaches_the_gates_that_it_could_flatter(reading, reasons):
    counted = of_answers(
        counts=COUNTS,
        gates=GATES,
        checks={"grounded": {}},
        measures={"latency": {}, "length": {"over": "answers"}},
        reading={"requests": 550} | reading,
    )
    gates = assess(counted).gates
    assert [gate.reason for gate in gates] == reasons
    assert [gate.status == "pass" for gate in gates] == [reason is None for reason in reasons]
