"""Whatever gate is typed for whatever evaluation, it is refused by name, or else judged and worded."""

import random
from typing import get_args

import pytest
from every_gate import OPTIONS, bundle_of, html_of, judged
from world import ANSWERS, E, assessed, edit, refused

from releaserecord.record.counted.gate_sorts import AucLimit, MacroLimit, Sort
from releaserecord.report.terminal.plain_text import plain_report
from releaserecord.report.words.gates import gate_rows
from releaserecord.report.words.next_step import next_steps

COMPARED = dict(zip(OPTIONS, ("answers", "rows", False, "none", "random", "with gaps"), strict=True))
WORLDS = [
    COMPARED,
    COMPARED | {"baseline": "other rows", "groups": True, "judge": "audited", "rows": "whole"},
    COMPARED | {"kind": "classes", "baseline": "typed", "judge": "unchecked", "test": "enriched"},
    COMPARED | {"kind": "classes", "baseline": "none", "groups": True, "test": "regression", "rows": "unanswered"},
    COMPARED | {"kind": "equal classes", "groups": True},
    COMPARED | {"kind": "ranking"},
]


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: "-".join(map(str, world.values())))
def test_every_accepted_gate_is_judged_and_worded(tmp_path, world):
    assessment = judged(tmp_path, world, seed=1, share=0.4)
    rows = gate_rows(assessment)
    assert len(rows) == len(assessment.gates)
    assert [row for row in rows if not (row.title and row.limit and row.plain.finding) or "None" in row.note] == []
    assert [gate for gate in assessment.gates if bool(gate.reasons) == (gate.status == "pass")] == []
    for gate in assessment.gates:
        alone = assessment.but(gates=[gate], queue=None)
        assert gate.status == "pass" or "has not met" not in next_steps(alone)[0]
    assert plain_report(assessment, []).gates[0][:2] == [rows[0].status, rows[0].title]
    assert rows[0].title in html_of(assessment)
    if world is COMPARED:
        assert {type(gate.sort) for gate in assessment.gates} == set(get_args(Sort)) - {AucLimit, MacroLimit}
        assert {gate.status for gate in assessment.gates} == {"pass", "unproven", "fail"}


@pytest.mark.parametrize("scope", [{}, {"each": "language"}, {"where": {"language": "de"}}])
@pytest.mark.parametrize(("measure", "key"), [("no_range", "`range`"), ("no_direction", "`better`")])
def test_a_mean_against_a_baseline_is_refused_for_what_its_measure_lacks(tmp_path, measure, key, scope):
    bundle, files = bundle_of(COMPARED, random.Random(1))
    gates = [{"measure": measure, "worsens_at_most": 10} | scope, *bundle["evaluations"]["e"]["gates"]]
    [problem] = refused(tmp_path, edit(bundle, {E + "gates": gates}), **files)
    assert (problem.code, problem.place) == ("bad-gate", ("evaluations", "e", "gates", 0))
    assert key in problem.message


def test_the_curve_does_not_draw_a_gap_as_a_limit_on_the_whole_test(tmp_path):
    gaps = [{"metric": metric, "each": "topic", "gap_at_most": "99%"} for metric in ("accuracy", "coverage")]
    gates = ANSWERS["evaluations"]["e"]["gates"] + gaps
    page = html_of(assessed(tmp_path, edit(ANSWERS, {E + "gates": gates})))
    assert "dashed: at most 2.5% wrong, at least 35% answered" in page
