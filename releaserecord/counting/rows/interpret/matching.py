"""Whether a free-text prediction equals its label. It is all SQL, as a million rows may each be different.

Each macro starts with a cheap test, which is all that most rows need.
"""

from releaserecord.counting.engine import Engine

_MACROS = r"""
    CREATE MACRO IF NOT EXISTS spaced(x) AS trim(regexp_replace(nfc_normalize(x), '[\s\pZ]+', ' ', 'g'), ' ');

    CREATE MACRO IF NOT EXISTS is_number(x) AS regexp_full_match(
        x, '(?i)[\s\pZ]*(true|false|[+-]?([0-9]+|[0-9]*\.[0-9]+)(e[+-]?[0-9]{1,3})?)[\s\pZ]*');

    -- 25.000 may be twenty-five thousand, and 007 may be a code.
    CREATE MACRO IF NOT EXISTS has_two_readings(x) AS regexp_full_match(
        x, '[\s\pZ]*[+-]?([1-9][0-9]{0,2}\.[0-9]{3}|0[0-9].*)[\s\pZ]*');

    CREATE MACRO IF NOT EXISTS as_double(x) AS
        try_cast(replace(replace(lower(spaced(x)), 'true', '1'), 'false', '0') AS DOUBLE);

    -- Two long numbers can round to one double, so their digits are compared too.
    CREATE MACRO IF NOT EXISTS digits(x) AS trim(regexp_replace(x, '[eE].*|[^0-9]', '', 'g'), '0');
    CREATE MACRO IF NOT EXISTS same_number(a, b) AS CASE
        WHEN NOT (is_number(a) AND is_number(b)) THEN false
        WHEN try_cast(a AS DOUBLE) != try_cast(b AS DOUBLE) THEN false
        WHEN as_double(a) != as_double(b) THEN false
        ELSE greatest(length(a), length(b)) < 16 OR digits(a) = digits(b) END;

    CREATE MACRO IF NOT EXISTS are_lists(a, b) AS starts_with(ltrim(a), '[') AND starts_with(ltrim(b), '[');
    CREATE MACRO IF NOT EXISTS items(x) AS try_cast(x AS VARCHAR[]);

    CREATE MACRO IF NOT EXISTS without_thousands(x) AS regexp_replace(
        x, '(^|[^0-9.,])([1-9][0-9]{0,2})[,.'' ]([0-9]{3})'
            || repeat('(?:[,.'' ]([0-9]{3}))?', 3) || '\b',
        '\1\2\3\4\5\6', 'g');
    CREATE MACRO IF NOT EXISTS without_marks(x) AS without_thousands(regexp_replace(fold(x), '([^.])[.。]$', '\1'));
    CREATE MACRO IF NOT EXISTS has_marks(x) AS regexp_matches(x, '[0-9][,.''\pZ][0-9]{3}|[.。][\s\pZ]*$');

    CREATE MACRO IF NOT EXISTS same_value(a, b) AS CASE
        WHEN same_number(a, b) THEN NOT (has_two_readings(a) OR has_two_readings(b))
        WHEN are_lists(a, b) THEN coalesce(items(a) = items(b), false)
        ELSE false END;

    CREATE MACRO IF NOT EXISTS match_exactly(a, b) AS CASE
        WHEN a = b THEN true
        WHEN same_value(a, b) THEN true
        WHEN fold(a) != fold(b) THEN false
        ELSE spaced(a) = spaced(b) END;

    CREATE MACRO IF NOT EXISTS match_loosely(a, b) AS CASE
        WHEN a = b THEN true
        WHEN fold(a) = fold(b) THEN true
        WHEN same_number(a, b) THEN true
        WHEN are_lists(a, b) THEN coalesce(list_sort(items(fold(a))) = list_sort(items(fold(b))), false)
        WHEN NOT (has_marks(a) OR has_marks(b)) THEN false
        ELSE list_transform(
            [[without_marks(a), without_marks(b)]], lambda two: two[1] = two[2] OR same_number(two[1], two[2]))[1] END;

    CREATE MACRO IF NOT EXISTS is_quoted(x) AS regexp_matches(x, '^[\s\pZ]*["''`“”„‘’«»「]');
    CREATE MACRO IF NOT EXISTS unquoted(x) AS
        regexp_replace(x, '(?s)^[\s\pZ]*["''`“”„‘’«»「]+(.*?)["''`“”‘’«»」]+[.。]?[\s\pZ]*$', '\1');
    CREATE MACRO IF NOT EXISTS match_unquoted(a, b) AS CASE
        WHEN match_loosely(a, b) THEN true
        WHEN NOT (is_quoted(a) OR is_quoted(b)) THEN false
        ELSE list_transform([[unquoted(a), unquoted(b)]], lambda bare: match_loosely(bare[1], bare[2]))[1] END;
"""

TOO_MANY_TO_ALL_BE_WRONG = 10
"""If so many answers all differ from their labels, the two columns may not be meant to be compared."""
SAME_WORD = "(r_label = r_prediction OR fold(r_label) = fold(r_prediction))"
"""SQL that is true where a label and a prediction are two spellings of one word."""


def matches(engine: Engine, match: str | None, is_before_format_3: bool = False) -> str:
    """SQL that is true where `r_prediction` is right, under this choice of `rows.match`."""
    engine.connection.execute(_MACROS)
    if match == "loose" and is_before_format_3:
        return "match_loosely(r_label, r_prediction)"
    if match == "loose":
        return "match_unquoted(r_label, r_prediction)"
    if match == "exact":
        return "match_exactly(r_label, r_prediction)"
    return f"CASE WHEN {SAME_WORD} THEN true ELSE same_value(r_label, r_prediction) END"


def is_unclear(engine: Engine) -> str:
    """SQL that is true where the choice of `rows.match` decides whether `r_prediction` is right."""
    return f"CASE WHEN {matches(engine, 'loose')} THEN NOT {matches(engine, 'exact')} ELSE false END"


def same_text(engine: Engine, match: str | None, one: str, other: str) -> str:
    """SQL that is true where two cells mean the same. They are compared loosely, unless `rows.match` is `exact`."""
    engine.connection.execute(_MACROS)
    return f"{'match_exactly' if match == 'exact' else 'match_unquoted'}({one}, {other})"
