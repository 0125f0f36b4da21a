"""Columns whose names say what they are. `init` asks about them, and `check` refuses a bundle that ignores one."""

import re

from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.interpret.words import MARKERS

_GAP = "[ ./-]?"
"""What is between two words of a name. In `errorMessage` that is nothing."""
_NUMBERED = f"({_GAP}(id|index|idx|number|num|no|nr|#))?"
_FAULT = f"err|errors?|errored|exceptions?|traceback|stack{_GAP}trace|timed{_GAP}out|timeout|crash(ed)?"
_DETAIL = f"({_GAP}(message|msg|text|type|code|class|name|kind|reason|details?|info|status|flag|occurred|count))?"
_SYSTEM = (
    "is|has|had|api|http|request|response|result|output|metadata|system|run|runtime|execution|model|llm|inference"
    "|generation|provider|task|agent"
)
_GRADER = "scoring|scorer|score|grading|grader|grade|judge|judging|eval|evaluator|evaluation|metric"
_ONE_OF_THE_MARKS = r"(metrics ?((meta)?data)?|scores)\..+\.|[^/]+/"
"""As in DeepEval's `metricsData.Faithfulness.error`, and MLflow's `correctness/error_message`."""
_REPEAT = "epoch|trial|repeat|repetition"

TELLING_NAMES = {
    "error": f"(({_SYSTEM}){_GAP}){{0,2}}({_FAULT}){_DETAIL}",
    "grading_error": f"((is|has){_GAP})?({_GRADER}){_GAP}({_FAULT}|failed|failure){_DETAIL}"
    f"|({_ONE_OF_THE_MARKS})({_FAULT}){_DETAIL}",
    "group": f"({_REPEAT}){_NUMBERED}",
    "id": f"number|key|(ticket|incident|case|issue|request)({_NUMBERED}|{_GAP}key)",
}
"""Role → the names, as `header_key` gives them, of the columns that call for it. `id` is that of a queue's log.

`outcome` and `count` need no entry, as each takes the column of its own name.
"""
ERROR_ROLES = ("error", "grading_error")
"""Files also use these names for other things, so no column takes one of these roles by its name alone."""
REPEAT_NUMBER = f"({_REPEAT}|run|attempt|seed|turn){_NUMBERED}"
"""The names of a column that may number a request's repeats. Some are too common to tell that by themselves."""
REQUEST = r"question|(task|question|problem|item|sample|example|doc|case|request|ticket) id"
"""The names of a column that the repeats of one request may share."""

NO_ERROR = ("", "false", "0", "no", "[]", "{}", "ok", "success", "no error", "no_error", "no errors", *MARKERS)
"""What a column of errors holds, folded, where there was none."""
_LONGEST_NO = 20


def calls_for(role: str, column: str) -> bool:
    """Whether a column's name is one of this role's telling names."""
    return re.fullmatch(TELLING_NAMES[role], header_key(column)) is not None


def is_set(cell: str) -> str:
    """SQL that is true where a column of errors holds any text but a no."""
    nos = ", ".join(f"'{word}'" for word in NO_ERROR)
    # Folding a long message would be slow.
    is_long = f"length(trim({cell})) > {_LONGEST_NO}"
    return f"(CASE WHEN {cell} = '' THEN false WHEN {is_long} THEN true ELSE fold({cell}) NOT IN ({nos}) END)"
