"""Gives each role the one column whose name says so, or else leaves a question with the candidates."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from releaserecord.bundle.keys.rows import NO_COLUMN, Columns
from releaserecord.counting.propose.candidates import could_be, every_candidate, named, suggested
from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.kinds import has_lists, possible_kinds
from releaserecord.counting.propose.names import NAMES, NO_NAME, QUALITY, RELEVANCE, Names, is_by_judge
from releaserecord.counting.readers.columns import lacks
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.readers.numbers import looks_like_count
from releaserecord.counting.telling import ERROR_ROLES, NO_ERROR, REPEAT_NUMBER, REQUEST, calls_for
from releaserecord.problems import Problem, Refusal, suggest
from releaserecord.record.kinds import KINDS, Kind
from releaserecord.text import fold

_READ_BY_NAME = [role for role in Columns.model_fields if role not in ERROR_ROLES]
"""`check` gives each of these the column of its own name, unless the bundle says otherwise."""
_NAMED_ONE_WAY = ("id", "group", "eligible", "review", "sampled", "audit", "abstained")
"""For these, the role's own name outranks any other."""
_OF_A_RANKING = ("retrieved", "relevant", "rank")
_COUNT = r"n|cnt|freq(uency)?|weight|total|count\b.*|((n|num|number of|total) )?(requests?|rows?|cases?)( count)?"
_FEW_VALUES = 30
"""An id with no more values than this may name a model or a team, and not a request."""


@dataclass(frozen=True)
class Settled:
    """What the user has answered."""

    kind: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """A role, or QUALITY → a column's name, or `none`."""


class Roles:
    """The kind, the columns that have roles, and the roles that only the user can settle."""

    def __init__(self, contents: Contents, settled: Settled) -> None:
        """Raises Refusal if the user named a kind or a column that there is not."""
        self._contents = contents
        self.switched_off = [role for role, name in settled.columns.items() if fold(name) == NO_COLUMN]
        self.columns = {
            role: self._column(name) for role, name in settled.columns.items() if role not in self.switched_off
        }
        self.questions: dict[str, list[ColumnContents]] = {}
        """Role → its candidates, with the likeliest first."""
        self.needed: list[str] = []
        """Those of the questions that must be answered with a column."""
        self._take_own_names(_READ_BY_NAME if contents.reader.is_harness else _NAMED_ONE_WAY)
        self.kinds = [kind_named(settled.kind)] if settled.kind else possible_kinds(contents, self.columns)
        self.kind = self._in_its_form(self.kinds[0])
        self.unusable = self._unusable()
        """The roles whose own name is that of a column that is repeated, or cannot be read."""
        if not contents.has_own_roles:
            self._find_results()
            self._find_requests()
            self._find_errors()
            self.questions |= {role: [] for role in self.unusable if role not in self.questions}
            self._settle_namesakes()
        elif self.kind.has_quality:
            scores_first = sorted(self.free, key=lambda column: not column.name.startswith("score."))
            self._fill(QUALITY, is_needed=True, names=Names(NO_NAME, ".*"), among=scores_first)

    @property
    def free(self) -> list[ColumnContents]:
        """The columns that have no role."""
        return [column for column in self._contents.columns if column not in self.columns.values()]

    @property
    def show_results(self) -> bool:
        """Whether the file's names plainly say how good the answers were. A ticket can have an outcome too."""
        outcome = self.columns.get("outcome")
        has_verdicts = outcome is not None and (outcome.holds_verdicts or outcome.holds_flags)
        return has_verdicts or self.has("prediction", "positive_score", "retrieved", "rank")

    @property
    def needs_cutoff(self) -> bool:
        """Whether a score has to make the prediction."""
        roles = {*self.columns, *self.questions}
        return self.kind.has_classes and "positive_score" in roles and "prediction" not in roles

    def has(self, *roles: str) -> bool:
        """Whether any of these roles has a column."""
        return any(role in self.columns for role in roles)

    def values_of(self, role: str) -> list[str]:
        """The commonest values in a role's column, if it has one."""
        return list(self.columns[role].values) if role in self.columns else []

    def _column(self, name: str) -> ColumnContents:
        column = self._contents.column(name)
        if column is None:
            raise Refusal(lacks(self._contents.loaded, name))
        return column

    def _is_open(self, role: str) -> bool:
        return role not in self.columns and role not in self.switched_off and role not in self.questions

    def _take_own_names(self, roles: Iterable[str]) -> None:
        for role in filter(self._is_open, roles):
            column = self._contents.column(role)
            if column is None or column not in self.free:
                continue
            if role == "review" and column.words and not could_be("outcome", column):
                self.switched_off.append(role)  # it holds what customers wrote, and no reviewer's result
            else:
                self.columns[role] = column

    def _in_its_form(self, kind: Kind) -> Kind:
        """A ranking has a row for each query or for each hit."""
        if kind.with_lists is None or self.has("rank") or named("rank", self.free):
            return kind
        is_of_lists = self._contents.reader.judgements or has_lists(self._contents.columns)
        return kind.with_lists if is_of_lists else kind

    def _is_read(self, role: str) -> bool:
        return role in self.kind.roles if self.kind.roles else role not in _OF_A_RANKING

    def _unusable(self) -> list[str]:
        in_header = set(map(header_key, self._contents.header))
        roles = [role for role in _READ_BY_NAME if self._is_open(role) and self._is_read(role)]
        return [role for role in roles if header_key(role) in in_header and not self._contents.column(role)]

    def _fill(
        self,
        role: str,
        is_needed: bool = False,
        names: Names | None = None,
        among: list[ColumnContents] | None = None,
    ) -> None:
        """Takes the only column whose name says so. Otherwise asks, if the role is needed or a name suggests it."""
        if self.has(role) or not (is_needed or self._is_open(role)):
            return
        columns = self.free if among is None else among
        plain = named(role, columns, names)
        if len(plain) == 1 and role not in (*self.switched_off, *self.unusable):
            self.columns[role] = plain[0]
        elif is_needed:
            self.questions[role] = every_candidate(role, columns, names)
            self.needed.append(role)
        elif candidates := suggested(role, columns, names):
            self.questions[role] = candidates

    def _find_results(self) -> None:
        if self.kind.is_graded:
            self._take_own_names(["outcome"])  # it says only whether there is an answer
        if self.kind.is_ranked:
            for role in self.kind.needed_roles:
                self._fill(role, is_needed=True, names=RELEVANCE if role == "outcome" else None)
        elif self.kind.has_classes:
            self._find_classes()
        elif self.kind.has_quality:
            self._find_grades()
        else:
            self._find_answers()
        self._fill("abstained")
        if self.kind.takes_threshold:
            asked = self.questions.get("positive_score", [])
            self._fill("score", among=[column for column in self.free if column not in asked])
        graded = self.columns.get(QUALITY) or self.columns.get("outcome")
        if self.kind.takes_audit and graded and is_by_judge(graded.name):
            self._fill("audit")

    def _compares(self, instead_of: str) -> bool:
        """Whether the result comes from a label and a prediction, as no one column gives it."""
        if self.has(instead_of) or instead_of in self.unusable:
            return False
        has_pair = all(self.has(role) or named(role, self.free) for role in ("label", "prediction"))
        return instead_of in self.switched_off or (has_pair and not self._may_overrule_a_pair(instead_of))

    def _may_overrule_a_pair(self, role: str) -> bool:
        """Whether some column may be a grader's own result, which comparing the two would pass over."""
        if named(role, self.free):
            return True
        has_flags = any(column.holds_flags for column in suggested(role, self.free))
        return role == "outcome" and (has_flags or any(column.holds_verdicts for column in self.free))

    def _find_answers(self) -> None:
        if self._compares(instead_of="outcome"):
            self._find_pair()
        else:
            self._fill("outcome", is_needed=True)
            self._fill("prediction")

    def _find_grades(self) -> None:
        if self._compares(instead_of=QUALITY):
            self._find_pair()
        else:
            self._fill(QUALITY, is_needed=True)

    def _find_pair(self) -> None:
        self._fill("label", is_needed=True)
        self._fill("prediction", is_needed=True)

    def _find_classes(self) -> None:
        """Between two classes, a cutoff on the positive class's score can make the prediction."""
        self._fill("label", is_needed=True)
        may_be_two = not self.has("label") or len(self.columns["label"].results) <= 2
        if may_be_two and self.has("prediction") and self.columns["prediction"].holds_fractions:
            self.columns["positive_score"] = self.columns.pop("prediction")
        self._fill("prediction", among=[column for column in self.free if not column.holds_fractions])
        is_predicted = self.has("prediction") or "prediction" in self.questions
        if may_be_two:
            names = NAMES["positive_score"]
            # Beside a prediction, a probability may as well be that of the predicted class.
            beside = Names("positive score", f"{names.plain}|score")
            self._fill("positive_score", names=beside if is_predicted else names)
        if not self.has("positive_score") and (is_predicted or "positive_score" not in self.questions):
            self._fill("prediction", is_needed=True)
        if named("outcome", self.free):
            self._fill("outcome")

    def _find_requests(self) -> None:
        """Several runs of one request are a group. Read as independent, they would narrow every bound."""
        self._fill("group", among=[column for column in self.free if column.repeats])
        self._fill("id", among=[column for column in self.free if self.has("group") or not column.mostly_repeats])
        run_number = next((column for column in self.free if column.is_named(REPEAT_NUMBER)), None)
        if self._is_open("group"):
            self._find_repeated_requests(run_number)
        lacks_id = self._is_open("id") or self.columns.get("id") is self.columns.get("group")
        if run_number and self.has("group") and lacks_id:
            self.columns["id"] = run_number
        self._find_count()

    def _find_repeated_requests(self, run_number: ColumnContents | None) -> None:
        numbered = [self.columns["id"]] if run_number and self.has("id") else []
        repeated = [column for column in numbered + self.free if len(column.values) > 1 and column.mostly_repeats]
        many = [column for column in repeated if len(column.values) > _FEW_VALUES or column.is_named(f"id|{REQUEST}")]
        self._fill("group", names=Names(f"id|{REQUEST}", NO_NAME if self.has("id") else NAMES["id"].plain), among=many)
        if self._is_open("group") and any(calls_for("group", one.name) and len(one.words) > 1 for one in self.free):
            self.questions["group"] = [column for column in self.free if column.repeats and column != run_number]

    def _find_count(self) -> None:
        """Beside an id, a row is one request. With none, a wrong guess either way would change every figure."""
        if self.has("id"):
            return
        self._take_own_names(["count"])
        counts = [one for one in self.free if one.is_named(_COUNT) and all(map(looks_like_count, one.values))]
        if counts and self._is_open("count"):
            self.questions["count"] = counts

    def _find_errors(self) -> None:
        """A column with no error is mapped too, for the next run. One of numbers may say how far off a guess was."""
        for role in filter(self._is_open, ERROR_ROLES):
            telling = [column for column in self.free if calls_for(role, column.name)]
            candidates = [column for column in telling if column.words.difference(NO_ERROR)] or telling[:1]
            if len(candidates) == 1 and not candidates[0].holds_amounts:
                self.columns[role] = candidates[0]
            elif candidates:
                self.questions[role] = candidates

    def _settle_namesakes(self) -> None:
        """`check` would give a role the column of its own name. Only the user can say that an outcome is none."""
        for role in filter(self._is_read, ("outcome", "score", "positive_score", "count")):
            column = self._contents.column(role)
            if column is None or column not in self.free or not self._is_open(role):
                continue
            if role == "outcome":
                self.questions[role] = [column]
            else:
                self.switched_off.append(role)


def kind_named(name: str) -> Kind:
    """Raises Refusal if there is none."""
    if fold(name) not in KINDS:
        raise Refusal(Problem("bad-value", f"`{name}` is not a known `kind`", fix=suggest(name, KINDS)))
    return KINDS[fold(name)]
