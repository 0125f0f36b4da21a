"""From a bundle to the counted bundle, in which every path has been replaced by what was found there."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from releaserecord.bundle.base import Broken
from releaserecord.bundle.checks import cross_check
from releaserecord.bundle.evaluation import Baseline, Evaluation
from releaserecord.bundle.load import Input, Source, load_counted, read, validate
from releaserecord.bundle.model import Artifact, Bundle
from releaserecord.bundle.queue import Log, ReviewQueue
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.comparing import check_borrowed_cutoff, marks_of, pair
from releaserecord.evidence.counting import count_rows
from releaserecord.evidence.engine import Engine, open_engine
from releaserecord.evidence.files import digest_of, refusal
from releaserecord.evidence.identity import check_apart
from releaserecord.evidence.loaded import Loaded
from releaserecord.evidence.queue_log import read_log
from releaserecord.evidence.requests import Requests, read_ids, read_requests
from releaserecord.problems import Place, Problem, Refusal, collecting, dotted, refuse_if_any

if TYPE_CHECKING:
    from releaserecord.seal.verified import VerifiedRecord

Json = dict[str, Any]


@dataclass(frozen=True)
class Counted:
    source: Source
    bundle: Bundle
    evidence: list[Json]
    """The digest of each file that was read, with no name or path."""


def count(given: Input, trust: str | Path | None, with_marks: bool = False) -> Counted:
    """Rows are read even when other keys have problems, so that one run reports them all."""
    source = read(given)
    with source.locating(), ExitStack() as stack:
        bundle, problems = validate(source, Bundle)
        problems += cross_check(bundle)
        counter = _Counter(source.folder, trust, with_marks, stack)
        found: dict[Place, Json] = {}

        def attempt(place: Place, job: Any, *arguments: object) -> None:
            with collecting(problems), suppress(Broken):
                found[place] = job(*arguments)

        with suppress(Broken):
            for index, artifact in enumerate(bundle.release.artifacts):
                attempt(("release", "artifacts", index), counter.artifact, artifact)
        with suppress(Broken):
            for name, evaluation in bundle.evaluations.items():
                if _readable(problems, ("evaluations", name), _NEEDED_FOR_ROWS):
                    attempt(("evaluations", name), counter.evaluation, name, evaluation)
        with suppress(Broken):
            if (queue := bundle.review_queue) and queue.log and _readable(problems, ("queue",), _NEEDED_FOR_LOG):
                attempt(("queue",), counter.queue, queue, queue.log)
        refuse_if_any(problems)
        counted = bundle.to_json()
        for place, keys in found.items():
            block: Any = counted
            for step in place:
                block = block[step]
            block.update(keys)
            for key in [key for key, value in keys.items() if value is None]:
                del block[key]
        return Counted(source, load_counted(counted), counter.evidence)


_NEEDED_FOR_ROWS = ("kind", "classes", "positive_class", "k", "abstention", "cutoff", "rows", "baseline", "development")
_NEEDED_FOR_LOG = ("log", "timezone", "wait_target", "capacity")


def _readable(problems: list[Problem], place: Place, keys: tuple[str, ...]) -> bool:
    """A file is not read through a mapping that is itself refused: its problems would only be echoes."""
    mistakes = [problem.place for problem in problems if problem.code != "chosen-on-test"]
    return not any(mistake[: len(place) + 1] == (*place, key) for mistake in mistakes for key in keys)


class _Counter:
    """Each method gives the keys to set in one block of the bundle; None removes a key."""

    def __init__(self, folder: Path, trust: str | Path | None, with_marks: bool, stack: ExitStack) -> None:
        self.folder, self.trust, self.with_marks, self.stack = folder, trust, with_marks, stack
        self.evidence: list[Json] = []

    @cached_property
    def engine(self) -> Engine:
        return self.stack.enter_context(open_engine())

    def note(self, role: str, loaded: Loaded, **more: object) -> None:
        self.evidence.append({"role": role, "format": loaded.format, **vars(loaded.digest), **more})

    def artifact(self, artifact: Artifact) -> Json:
        if not artifact.path:
            return {}
        path = self.folder / artifact.path
        if path.is_dir():
            raise refusal("unreadable-file", path, f"{path} is a folder", "pack it into one file, or list each file")
        return {"path": None, "name": artifact.name or path.name, "sha256": digest_of(path).sha256}

    def evaluation(self, name: str, evaluation: Evaluation) -> Json:
        place, keys, requests = ("evaluations", name), dict[str, Any](), None
        if evaluation.rows:
            requests = read_requests(self.engine, self.folder / evaluation.rows.path, evaluation)
            keys = count_rows(requests, place) | {"rows": None}
            self.note("rows", requests.loaded, evaluation=name, marks=marks_of(requests) if self.with_marks else [])
        problems: list[Problem] = []
        with collecting(problems):
            if requests and evaluation.development and evaluation.development.rows:
                keys["development"] = self.development(name, requests, self.folder / evaluation.development.rows)
        with collecting(problems):
            if (baseline := evaluation.baseline) and baseline.record:
                keys["baseline"] = self.from_record(name, evaluation, baseline)
            elif baseline and baseline.rows and requests:
                keys["baseline"] = self.from_rows(name, requests, baseline)
        refuse_if_any(problems)
        return keys

    def development(self, name: str, requests: Requests, path: Path) -> Json:
        assert requests.evaluation.rows is not None and requests.evaluation.development is not None
        loaded, rows = read_ids(
            self.engine, path, requests.evaluation.rows.filtered(requests.evaluation.development.where)
        )
        if not check_apart(self.engine, requests.identified, (loaded, rows), requests.evaluation.kind == "ranking"):
            fix = "give both files an `id` column, or remove `development`"
            raise refusal(
                "development-overlap", path, "development rows cannot be checked for overlap without ids", fix
            )
        self.note("development", loaded, evaluation=name)
        return {"checked": self.engine.all(f"SELECT count(*) FROM {rows}")[0][0]}

    def from_rows(self, name: str, requests: Requests, baseline: Baseline) -> Json:
        before = read_requests(self.engine, self.folder / str(baseline.rows), requests.evaluation.as_run_by(baseline))
        if baseline.cutoff is None:
            check_borrowed_cutoff(before)
        counted = count_rows(before, ("evaluations", name, "baseline"))
        self.note("baseline", before.loaded, evaluation=name)
        kept = {key: counted.get(key, []) for key in ("counts", "slices", "risk_coverage")}
        return baseline.to_json() | kept | {"rows": None, "where": None, "paired": pair(requests, before)}

    def from_record(self, name: str, evaluation: Evaluation, baseline: Baseline) -> Json:
        place = ("evaluations", name, "baseline", "record")
        record = self.verified(self.folder / str(baseline.record), place)
        candidates = record.assessment.bundle.evaluations
        if (
            before := candidates.get(name) or (next(iter(candidates.values())) if len(candidates) == 1 else None)
        ) is None:
            raise Refusal(Problem("baseline-differs", f"{dotted(place)} has no evaluation `{name}`", place))

        def terms(item: Evaluation) -> Json:
            return {
                "kind": item.kind,
                "k": item.k,
                "positive class": item.positive_class,
                "set of classes": ", ".join(sorted(item.classes)),
                "eligibility": " ".join(fold(item.dataset.eligibility).split()).rstrip("."),
            }

        refuse_if_any(
            Problem("baseline-differs", f"{dotted(place)} has another {term}: `{old}`, not `{new}`", place)
            for (term, old), new in zip(terms(before).items(), terms(evaluation).values(), strict=True)
            if old != new
        )
        self.evidence.append({"role": "baseline", "evaluation": name, "format": "record", "sha256": record.id})
        kept = {key: value for key, value in before.to_json().items() if key in Baseline.model_fields}
        return kept | {"name": baseline.name, "sampling": before.dataset.sampling}

    def verified(self, path: Path, place: Place) -> "VerifiedRecord":
        # Imported here, as the signature libraries would add a third to the time of every other `check`.
        from releaserecord.seal.trust_file import load_trust
        from releaserecord.seal.verified import as_record, verify_path

        if self.trust is None:
            message = f"{dotted(place)} must be verified first, and no trust file was given"
            raise Refusal(Problem("bad-trust", message, place, "pass `--trust`, or set RELEASERECORD_TRUST"))
        return as_record(verify_path(path, load_trust(self.trust), datetime.now(UTC)))

    def queue(self, queue: ReviewQueue, log: Log) -> Json:
        found = read_log(self.engine, self.folder / log.path, queue, log)
        found.require_zone()
        self.note("queue log", found.loaded)
        return {"log": None, "observed": found.summary()}
