"""What a column's name says, and how a name differs from free text."""

import re
from dataclasses import dataclass

from releaserecord.bundle.privacy import WHEN_SLICED, why_private
from releaserecord.counting.readers.loaded import header_key

QUALITY = "quality"
"""The column that grades each answer. It is found as a role's is, though a bundle names it as a measure."""

_JUDGE = r"judge[ds]?|grader|llm|gpt\S*|claude|gemini|autorater"
_PERSON = "human|person|people|audit(ed|or)?|annotator|expert|manual"
_SOMEONE = f"({_JUDGE}|{_PERSON})"
_VERDICT = "(is )?(correct|right)|correctness(/value)?|grade|pass(ed)?|verdict|outcome|exact match"
_CLASS = "label|class|intent|route|category"
_THING = f"{_CLASS}|answer|value"
_PROBABILITY = "probability|prob|proba"
_PREDICTION = rf"(pred|predicted|model) ({_THING})|y (pred|hat)|pred(icted|iction)?|routed to"
_ITEMS = "( (doc(ument)?|item|chunk|passage|context))?( ids?|s)?"
_RATING = (
    r"(.* )?(rating|stars|likert|csat|grade|quality|helpfulness|faithfulness|relevanc[ey]|coherence|fluency"
    r"|groundedness|correctness|context (precision|recall)|bleu|rouge ?\w*|bertscore|chrf|comet|f1)( score|/value)?"
    rf"|(.* )?{_SOMEONE}( .*)? score"
)
_ONLY_A_HOLDER = (
    r"results?|outputs?|response|eval(uation)?|grad(ing|er)( ?result)?|judge|scores?|metrics|data|row|meta(data)?"
)

NOT_ONLY_OF_ANSWERS = "success|result|ok"
"""Names of an outcome that programs also give to whether a call went through."""
NO_NAME = "(?!)"
"""A pattern that nothing fits."""
OF_A_CLASS = f".* ({_CLASS})|routed to"
OF_AN_ANSWER = ".* answer"
GRADERS_MARK = re.compile(r"metrics_?(meta)?data\.|.*/", re.IGNORECASE)
"""How DeepEval and MLflow name a grader's mark, which the system cannot know when it decides to abstain."""


@dataclass(frozen=True)
class Names:
    """Patterns for the names of a role's column, as `header_key` gives them."""

    plain: str
    """These say that it has the role."""
    possible: str = NO_NAME
    """These are also used for other things, so they only raise the question."""


NAMES = {
    "group": Names(r"(conversation|session|thread|dialog(ue)?|query)( id)?|qid"),
    "id": Names(r"(.* )?(id|uuid)|qid|ticket|case|request"),
    "outcome": Names(
        f"({_SOMEONE} )?({_VERDICT}|{NOT_ONLY_OF_ANSWERS})",
        rf"{_SOMEONE}|{_SOMEONE} .*\b(label|says|eval|judge?ment|judge)|.* ({_VERDICT}|{NOT_ONLY_OF_ANSWERS})"
        "|status|(re)?solved|accuracy|acc|em|match",
    ),
    "label": Names(
        rf"(true|gold|actual|expected|correct|human) ({_THING})|gold|actual|expected|obs|observed"
        r"|y( true)?|(ground )?truth|target|reference|label"
    ),
    "prediction": Names(_PREDICTION),
    "positive_score": Names(
        rf"(positive|y) score|(.* )?({_PROBABILITY})|(p|{_PROBABILITY}) \S+",
        rf"(.* )?(score|confidence|conf|logit)|pred \S+|{_PREDICTION}",
    ),
    "score": Names(
        rf"((model|pred|predicted|prediction|answer|max|top) )?(confidence|conf|certainty|{_PROBABILITY})( score)?",
        f"(.* )?(confidence|conf|{_PROBABILITY}|score|logprob)",
    ),
    "abstained": Names(r"(is )?(abstain(ed)?|abstention|escalated)"),
    "audit": Names("audit", f"(.* )?({_PERSON})( .*)?"),
    "retrieved": Names(f"(retrieved|ranked){_ITEMS}|hits|ranking"),
    "relevant": Names(f"(relevant|gold|expected|reference){_ITEMS}|qrels"),
    "rank": Names("rank", "position|pos|place"),
    QUALITY: Names(_RATING, "(.* )?score"),
}
RELEVANCE = Names(f"(is )?relevant|relevance|{NAMES['outcome'].plain}", NAMES["outcome"].possible)
"""The outcome of a judged hit."""

_LONGEST_NAME = 60
_MOST_WORDS = 4
_SENTENCE = re.compile(r"[.!]$|\s.*\?$|[\n。！？，]")


def is_named(name: str, pattern: str) -> bool:
    """Whether the last part of a dotted name, folded and with spaces for underscores, fits a pattern."""
    return re.fullmatch(pattern, header_key(name.rpartition(".")[2])) is not None


def is_of_a_part(name: str) -> bool:
    """Whether a dotted name is about one detector or metric, as `toxicity.passed` is and `result.passed` is not."""
    holders = header_key(name).split(".")[:-1]
    return not all(re.fullmatch(_ONLY_A_HOLDER, holder) for holder in holders if holder)


def is_by_judge(name: str) -> bool:
    """Whether it says that a model filled the column in."""
    return is_named(name, f"(.* )?({_JUDGE})( .*)?") and not is_by_person(name)


def is_by_person(name: str) -> bool:
    """Whether it says that people filled the column in."""
    return is_named(name, NAMES["audit"].possible)


def is_name(text: str) -> bool:
    """Whether a file's text may be copied into a bundle: a few words that are no sentence, address or long number."""
    is_short = len(text) <= _LONGEST_NAME and len(text.split()) <= _MOST_WORDS
    return is_short and not _SENTENCE.search(text) and not why_private(text, allowed=WHEN_SLICED)
