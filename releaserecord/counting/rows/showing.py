"""Which columns people may see beside the requests that they label. Their opinion must be their own."""

import re
from collections.abc import Iterable, Iterator

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.telling import calls_for
from releaserecord.problems import quoted, suggest
from releaserecord.record.kinds import kind_of

MOST_OFFERED = 20

# Each pattern is searched for in a name's words, so `judgeReason` and `judge.reason` are both `judge reason`.
_GRADER = re.compile(
    r"\b(judge[sd]?|judge?ments?|grader|grading|scorer|scoring|scores|verdicts?|evaluator|critique|rationale"
    r"|justification|metrics (meta ?)?data|eval(uation)? (output|response|comments?|notes?|feedback|label))\b"
    r"|^(score|passed|metrics|assessments?) "
)
_VERDICT = (
    "score|grade|rating|pass|passed|success|correct|correctness|outcome|assessment|evaluation|acc|acc norm|accuracy"
    "|match|f1"
)
_VERDICT_OR_REASON = re.compile(
    rf"\b({_VERDICT}|reasons?|reasoning|explanation|threshold)( ([0-9]+|value|text))?$| result$"
    r"|^(llm |model )?feedback$"
)
_ANCHOR = re.compile(
    r"\b(pred|preds|predict|predicted|predictions?|y hat|yhat|probs?|proba|probabilit(y|ies)|logits?|logprobs?"
    r"|confidence|labels?|target|gold|truth|expected|assert|forecast|estimated?|resps|output)\b"
    r"|^(model|llm|system|actual|raw) (response|answer|completion)\b"
)
_QUESTION_OR_ANSWER = re.compile(
    r"\b(question|query|input|prompt|text|answer|output|response|completion|prediction|resps|choices)$"
    r"|\b(reference|context)$|^(vars|doc) "
)
_ROLES_WITH_A_VERDICT = ("outcome", "label", "audit", "review", "score", "grading_error")
_ROLES_THAT_ANCHOR = ("prediction", "positive_score", "abstained")
_ROLES_OF_THE_DRAW = ("id", "group", "sampled", "eligible")

_IS_A_VERDICT = "a verdict, a grade or the reasons for one, and people who see that tend to agree with it"
_IS_AN_ANCHOR = "a prediction or a label, and people who see that tend to repeat it"


class Showing:
    """The columns of some rows, as a sheet for people may show them."""

    def __init__(self, rows: LoadedRows, instructions: Instructions) -> None:
        """`instructions` must have all the evaluation's checks, measures and slices."""
        self._loaded = rows.loaded
        self._instructions = instructions
        self._columns = {header_key(name): name for name in rows.loaded.header if name}
        self._of_the_draw = self._keys_in(_ROLES_OF_THE_DRAW)
        results = {header_key(check.column) for check in instructions.checks.values() if check.column}
        results |= {header_key(measure.column) for measure in instructions.measures.values() if measure.column}
        self._verdicts = (results | self._keys_in(_ROLES_WITH_A_VERDICT)) & self._columns.keys()

    @property
    def offered(self) -> list[str]:
        """Those that may be shown, with the likely question and answer first."""
        names = [name for key, name in self._columns.items() if key not in self._of_the_draw]
        allowed = [name for name in names if self._why_hidden(name) is None]
        return sorted(allowed, key=lambda name: not _QUESTION_OR_ANSWER.search(_words(name)))

    def chosen(self, asked_for: Iterable[str]) -> list[str]:
        """The file's own names for what `--show` lists. Raises Refusal for a column that is absent or hidden."""
        chosen = []
        for name in self._names_in(asked_for):
            column = self._columns.get(header_key(name))
            if column is None:
                message = f"`--show` names {quoted([name])}, and {self._loaded.path.name} has no such column"
                raise refusal("missing-column", self._loaded.path, message, suggest(name, self.offered))
            if header_key(column) in self._of_the_draw:
                continue
            if why := self._why_hidden(column):
                message = f"`{column}` cannot be shown: the bundle or its name says that it holds {why}"
                raise refusal("bad-value", self._loaded.path, message, self._instead())
            chosen.append(column)
        return list(dict.fromkeys(chosen))

    def heading_of(self, column: str) -> str:
        """Its name on the sheet. One that the bundle uses gets another, so that the copy is never counted."""
        rows = self._instructions.rows
        roles = dict(rows.columns)
        used = [*roles, *filter(None, roles.values()), *rows.where, *self._instructions.slice_columns]
        if header_key(column) not in map(header_key, used):
            return column
        heading = f"shown_{column}"
        while header_key(heading) in self._columns:
            heading = f"shown_{heading}"
        return heading

    def shown_under(self, headings: Iterable[str]) -> list[str]:
        """The columns that a sheet with these headings shows."""
        by_heading = {self.heading_of(column): column for column in self.offered}
        return [by_heading[heading] for heading in headings if heading in by_heading]

    def _names_in(self, asked_for: Iterable[str]) -> Iterator[str]:
        """Commas separate names, unless the whole is a column's name."""
        for given in asked_for:
            names = [given] if header_key(given) in self._columns else given.split(",")
            yield from filter(None, map(str.strip, names))

    def _instead(self) -> str:
        fix = "leave it out, or rename it in the file if only its name misleads"
        return f"{fix}. These can be shown: {quoted(self.offered, MOST_OFFERED)}" if self.offered else fix

    def _why_hidden(self, column: str) -> str | None:
        key, words = header_key(column), _words(column)
        if self._people_give_the_value and (key in self._keys_in(_ROLES_THAT_ANCHOR) or _ANCHOR.search(words)):
            return _IS_AN_ANCHOR
        if key in self._verdicts or self._loaded.run.judge_of(column):
            return _IS_A_VERDICT
        if key in self._keys_in(["prediction"]):
            return None
        if _GRADER.search(words) or _VERDICT_OR_REASON.search(words) or calls_for("grading_error", column):
            return _IS_A_VERDICT
        return _IS_A_VERDICT if self._is_named_after_a_verdict(words) else None

    @property
    def _people_give_the_value(self) -> bool:
        """Whether they give the true class or number, and do not judge the system's."""
        return kind_of(self._instructions.terms).has_classes or bool(self._instructions.errors)

    def _is_named_after_a_verdict(self, words: str) -> bool:
        """As `faithful_notes` is, beside `faithful` or `faithful_score`. `correct_answer` is not."""
        stems = (_VERDICT_OR_REASON.sub("", _words(key)).removesuffix(" value").strip() for key in self._verdicts)
        return any(words.startswith(f"{stem} ") for stem in stems) and not _QUESTION_OR_ANSWER.search(words)

    def _keys_in(self, roles: Iterable[str]) -> set[str]:
        """The columns that the bundle gives these roles, and those that have such a role's name and no other role."""
        given = {role: header_key(name) for role, name in self._instructions.rows.columns if name}
        by_name = {header_key(role) for role in roles} - set(given.values())
        return by_name | {given[role] for role in roles if role in given}


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
