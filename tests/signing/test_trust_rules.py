"""A trust file's scoped roles and its `systems`, as people type them."""

from datetime import date

import pytest
from cryptography.hazmat.primitives.serialization import Encoding
from pki import issue

from releaserecord import Refusal
from releaserecord.signing.trust import RoleScope, SystemRules
from releaserecord.workflows.steps.trust import copy_of, load_trust
from releaserecord.workflows.steps.writing import write_folder


@pytest.fixture
def typed(tmp_path):
    (tmp_path / "a.crt").write_bytes(issue("Made up").certificate.public_bytes(Encoding.PEM))

    def load(text):
        (tmp_path / "trust.yaml").write_text(f"issuers: a.crt\n{text}\n")
        return load_trust(tmp_path / "trust.yaml")

    return load


def test_scopes_and_rules_are_read_in_any_letter_case_and_survive_a_copy(typed, tmp_path):
    trust = typed(
        "approvers:\n"
        "  product: {certificate: a.crt, until: 2027-01-31}\n"
        "  Legal: {signers: a.crt, systems: Loan-Bot, since: 2027-02-01, until: 2027-05-31}\n"
        "systems: {LOAN-bot: {review_every: 180 days, accept_risk: Forbidden}, '1.10': {accept_risk: 1 day}, b: {}}"
    )
    assert trust.scopes == {"legal": RoleScope(("Loan-Bot",), date(2027, 2, 1), date(2027, 5, 31))}
    assert list(trust.until) == ["product"]
    assert trust.scope_of("legal").covers("loan-bot") and not trust.scope_of("legal").covers("other")
    assert trust.scope_of("product").covers("other")
    assert trust.rules_for("Loan-Bot") == SystemRules(180, "forbidden")
    assert trust.rules_for("other") == SystemRules()
    write_folder(tmp_path / "copy", copy_of(trust))
    assert load_trust(tmp_path / "copy/trust.yaml") == trust


@pytest.mark.parametrize(
    ("span", "days"),
    [("30d", 30), ("2 Weeks", 14), ("1 month", 30), ("6 months", 182), ("12 months", 365), ("year", 365)],
)
def test_a_span_may_have_any_unit_from_days_to_years(typed, span, days):
    assert typed(f"systems: {{a: {{review_every: {span}, accept_risk: {span}}}}}").systems["a"] == SystemRules(
        days, days
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("approvers: {legal: {signers: a.crt, since: 2027-06-01, until: 2027-05-31}}", "would never be required"),
        ("approvers: {legal: {signers: a.crt, since: June, until: 2027-05-31}}", "not a date"),
        ("approvers: {legal: {signers: a.crt, system: [a]}}", "unknown key `system`"),
        ("approvers: {legal: {signers: a.crt, systems: []}}", "too few"),
        ("approvers: {legal: {systems: [a]}}", "signers"),
        ("systems: {a: {review_every: 180}}", "with its unit"),
        ("systems: {a: {review_every: 6m}}", "with its unit"),
        ("systems: {a: {accept_risk: 0 days}}", "from 1 day"),
        ("systems: {a: {accept_risk: 9999 years}}", "to 100 years"),
        ("systems: {a: {accept_risk: never}}", "`never`"),
        ("systems: {a: {review: 1 year}}", "unknown key `review`"),
        ("systems: {a: {}, A: {}}", "one system"),
    ],
)
def test_what_cannot_be_meant_is_refused_with_its_cause(typed, text, words):
    with pytest.raises(Refusal) as refused:
        typed(text)
    (problem,) = refused.value.problems
    assert words in problem.message
    assert problem.line == 2
