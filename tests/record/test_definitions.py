"""What the rest of the product relies on in its stored models and its table of kinds."""

import re
from pathlib import Path

import pytest

import releaserecord
from releaserecord.bundle.keys.rows import Columns
from releaserecord.record.counted.counts import Counts, Coverage
from releaserecord.record.kinds import KINDS
from releaserecord.record.metrics import main_rate, rates_of


def test_a_copy_takes_only_names_that_are_fields():
    coverage = Coverage(eligible=2, answered=1)
    assert coverage.but(answered=2) == Coverage(eligible=2, answered=2)
    with pytest.raises(TypeError, match="Coverage has no field anwsered"):
        coverage.but(anwsered=2)
    with pytest.raises(TypeError, match="Columns has no field lable"):
        Columns().but(lable="gold")


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_kind_names_only_what_exists(kind):
    assert kind.leading_mean or main_rate(kind.name).name == kind.main_rate
    assert set(kind.usual_gates) <= {rate.name for rate in rates_of(kind.name)}
    assert set(kind.count_keys) <= Counts.model_fields.keys()
    assert {*(kind.roles or ()), *kind.needed_roles, *kind.role_titles} <= Columns.model_fields.keys()


def test_no_code_tests_the_name_of_a_kind():
    compares_a_name = re.compile(rf"kind(\.name)? (==|!=|in|not in) \(?\"({'|'.join(KINDS)})\"")
    source = Path(releaserecord.__file__).parent.rglob("*.py")
    assert [path.name for path in source if compares_a_name.search(path.read_text())] == []
