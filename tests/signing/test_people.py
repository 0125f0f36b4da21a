"""Whether two names share a person. All the names are made up."""

import pytest

from releaserecord.signing.people import as_one_name, share_a_person


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a", " A "),
        ("a; b", "c; b"),
        ("a, b", "a"),
        ("a,b", "b, c"),
        ("One, Two", "two"),
        ("One, Two", "Two, One"),
        ("One, Two, Three", "Three, Four"),
        ("Reviewer One, Reviewer Two", "Reviewer Two, Reviewer Three"),
        ("One and Two", "Two"),
        ("Surname, Given", "surname,  given"),
        ("Surname, Given", "Given Surname"),
        ("Surname, Given; Other, Name", "Other, Name"),
        ("Surname, Given, Other, Name", "Other, Name"),
    ],
)
def test_one_person(first, second):
    assert share_a_person(first, second) and share_a_person(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a; b", "c; d"),
        ("a, b,", "ab, c,"),
        ("Surname, Given", "Surname, Other"),
        ("Surname, Given", "Other, Given"),
        ("van der Surname, Given", "van der Surname, Other"),
        ("Surname, Given, Jr.", "Surname, Other, Jr."),
        ("Given Surname", "Other Surname"),
        ("Risk and Compliance", "Legal and Compliance"),
    ],
)
def test_other_people(first, second):
    assert not share_a_person(first, second) and not share_a_person(second, first)


def test_each_person_is_named_once():
    assert as_one_name(["Surname, Given", "b", "b"]) == "Surname, Given; b"
