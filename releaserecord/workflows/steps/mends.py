"""Where counting has been mended since format 2, so that an honest older record may differ from its recount."""

from pydantic import JsonValue

from releaserecord.record.counted.withheld import is_withheld
from releaserecord.record.differences import Difference
from releaserecord.record.same_test import same_file
from releaserecord.workflows.steps.evaluation_files import EvaluationFiles


def is_mended(difference: Difference, files: EvaluationFiles | None) -> bool:
    """Its place is within an evaluation's results or its baseline, or else, with no `files`, within the queue."""
    match difference.place:
        case ("observed", "layout", "withheld", *_):
            return True  # its `where` now says this itself
        case ("reading", "by_where" | "by_eligibility", *_):
            return True  # they served a rule that is gone, and no figure rests on them
        case ("reading", *_) | ("observed", "layout", "where", *_):
            return _is_withheld_otherwise(_listed(difference.stored), _listed(difference.fresh))
        case ("pairs", *_) if files and files.requests:
            # They counted only the labels of the rows that were drawn for the audit.
            return files.requests.has("audit") and files.requests.has("sampled")
        case ("same_test",) if files and files.earlier:
            # Equal outcomes did not show the same test, and one file did, even under another filter.
            return difference.stored is False or same_file(files.earlier.tested, files.tested)
    return False


def _is_withheld_otherwise(stored: list[JsonValue], fresh: list[JsonValue]) -> bool:
    """Whether a file's text was withheld or shortened only then, or only now."""
    from releaserecord.counting.privacy import model_name  # this loads DuckDB, as reading the file did

    def ends(texts: list[JsonValue]) -> list[str]:
        return [model_name(name) for text in texts for name in str(text).split(", ")]

    if not stored or fresh == [None] or not all(isinstance(text, str) for text in stored):
        return False
    if any(is_withheld(str(text)) for text in stored) or any(isinstance(value, dict) for value in fresh):
        return True
    return ends(stored) == ends(fresh)


def _listed(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else [value]
