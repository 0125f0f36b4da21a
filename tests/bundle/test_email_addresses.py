"""A version after an @ is no address. The addresses are made up."""

import pytest

from releaserecord.bundle.privacy import why_private
from releaserecord.bundle.rules.dimensions import check_dimension


@pytest.mark.parametrize("value", ["router@v2.final", "router@1.2.0.dev", "model@2.0.beta", "m@1.0.RC1", "m@1.2.3"])
def test_a_version_is_a_plain_name(value):
    assert why_private(value) is None
    assert list(check_dimension("model", {value: 100}, ())) == []


@pytest.mark.parametrize(
    "value",
    ["a@example.com", "a@163.com", "a@v2.com", "a@37.dev", "a@1.2.beta.example.com", "m@v2.final a@example.org"],
)
def test_an_address_is_refused(value):
    assert why_private(value) == "address"
    assert [problem.code for problem in check_dimension("user", {value: 100}, ())] == ["names-people"]
