"""`check --format junit`, as an independent parser reads it."""

import pytest
from junitparser import Error, Failure, JUnitXml
from world import ANSWERS, E, assessed, edit, run, save

from releaserecord.report.terminal.junit import junit


def suite_of(text):
    (suite,) = JUnitXml.fromstring(text.encode())
    stated = (suite.tests, suite.failures, suite.errors)
    suite.update_statistics()
    assert (suite.tests, suite.failures, suite.errors) == stated
    return suite


def checked(folder, changes):
    ran = run("check", save(folder, edit(ANSWERS, changes)), "--format", "junit")
    return ran.code, suite_of(ran.out)


def test_a_pass_has_a_test_for_each_gate_and_the_queue(tmp_path):
    code, suite = checked(tmp_path, {})
    assert (code, suite.name) == (0, "assistant 1.10")
    assert [(case.classname, case.is_passed) for case in suite] == [("e", True), ("e", True), ("queue", True)]


@pytest.mark.parametrize(("limit", "status"), [("0.5%", "fail"), ("1.5%", "unproven")])
def test_a_gate_that_does_not_pass_is_a_failure(tmp_path, limit, status):
    code, suite = checked(tmp_path, {E + "gates.0.at_most": limit})
    (case,) = [case for case in suite if not case.is_passed]
    (result,) = case.result
    assert (code, type(result), result.type, suite.skipped) == (4, Failure, status, 0)
    assert limit in case.name and "(4 of 400)" in result.text


def test_a_verdict_that_no_gate_explains_is_not_green(tmp_path):
    suite = suite_of(junit(assessed(tmp_path, ANSWERS).but(verdict="unproven"), []))
    assert [case.name for case in suite if not case.is_passed] == ["The verdict"]


def test_each_problem_of_a_refusal_is_an_error(tmp_path):
    code, suite = checked(tmp_path, {"release.owner": "TODO", "queue.\x1b<b>]]>": "1"})
    assert (code, suite.errors, suite.tests) == (3, 2, 2)
    assert all(isinstance(case.result[0], Error) and "Help: " in case.result[0].text for case in suite)


def test_users_text_stays_text(tmp_path):
    system = '<a href="x">&é]]></testsuite>'
    assert checked(tmp_path, {"release.system": system})[1].name == f"{system} 1.10"
