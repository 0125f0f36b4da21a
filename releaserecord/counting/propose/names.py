"""What files usually call things, and how a name differs from free text."""

import re

from releaserecord.bundle.privacy import WHEN_SLICED, why_private

_THING = " (label|class|answer|intent|route|category)"
USUAL_NAMES = {
    # In the order in which roles take columns: `conversation_id` is a group before it is an id.
    "group": r"(conversation|session|thread|dialog(ue)?|query)( id)?",
    "outcome": r"(is )?correct|grade|passed|success|verdict|result|ok|relevant|outcome",
    "id": r"(.* )?(id|uuid)|ticket|case|request",
    "label": rf"(true|gold|actual|expected|correct|human){_THING}|gold|actual|expected|"
    r"y( true)?|(ground )?truth|target|reference|label",
    "prediction": rf"(pred|predicted|model){_THING}|y (pred|hat)|pred(icted|iction)?|routed to",
    "score": r"(.* )?(confidence|conf|probability|prob|proba|score)",
    "abstained": r"(is )?(abstain(ed)?|abstention|escalated)",
}
"""Role → a pattern for its column's name, as `header_key` gives it."""
GRADERS_MARK = re.compile(r"metrics_?(meta)?data\.|.*/", re.IGNORECASE)
"""How DeepEval and MLflow name a grader's mark, which the system cannot know when it decides to abstain."""

_LONGEST_NAME = 60
_MOST_WORDS = 4
_SENTENCE = re.compile(r"[.!]$|\s.*\?$|[\n。！？，]")


def is_name(text: str) -> bool:
    """Whether a file's text may be copied into a bundle: a few words that are no sentence, address or long number."""
    is_short = len(text) <= _LONGEST_NAME and len(text.split()) <= _MOST_WORDS
    return is_short and not _SENTENCE.search(text) and not why_private(text, allowed=WHEN_SLICED)
