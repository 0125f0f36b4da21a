"""What happens next and who does it, in plain words. The gates' notes have the keys and commands for engineers."""

from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.assessed import AssessedQueue
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.prose import cut

_LONGEST_NAME = 60
FRESH_TEST = "test it on new cases that it has not met"
_COUNT_ALL = "count the cases that were left out"
_RUN_ALL = "run the whole test set, or state the size that was planned"
_SAME_CASES = "run both systems on the same cases"
_CHECK_AT_RANDOM = "have people check a new random sample of the answers"
_OWN_SETTINGS = "compare with the current system at its own settings"
_ADD_STAFF = "add reviewers or hours"
_WHOLE_LOG = "supply the queue's whole log"

ACTIONS = {
    Reason.EMPTY: "test it on cases that give this figure",
    Reason.NO_LABELS: "have the answers labelled",
    Reason.NO_SUCH_SLICE: "add such requests to the test, or correct their name",
    Reason.PREVALENCE_UNKNOWN: "state how common the cases to catch are in real traffic",
    Reason.NOT_PROJECTABLE: "test it on a random sample of real traffic",
    Reason.BASELINE_LACKS_FIGURE: "measure the same figure for the current system",
    Reason.BASELINE_UNDEFINED: "measure the same figure for the current system",
    Reason.ONE_SLICE: "add the other kinds of request to the test",
    Reason.NOT_PAIRED: _SAME_CASES,
    Reason.JUDGE_UNCHECKED: "have people check a random sample of the answers",
    Reason.VERDICT_UNCHECKED: _CHECK_AT_RANDOM,
    Reason.AUDIT_UNEVEN: _CHECK_AT_RANDOM,
    Reason.JUDGE_UNCORRECTED: "have people label the cases",
    Reason.JUDGED_BASELINE: "have people label both systems' answers",
    Reason.RETRIED: f"{FRESH_TEST}, or go back to the earlier terms and only add evidence",
    Reason.FILTER_HIDES_WRONG: _COUNT_ALL,
    Reason.FILTER_HIDES_MISSES: _COUNT_ALL,
    Reason.FILTER_HIDES_UNLABELLED: _COUNT_ALL,
    Reason.FILTER_HIDES_ERRORED: _COUNT_ALL,
    Reason.FILTER_HIDES_ESCALATED: _COUNT_ALL,
    Reason.FILTER_WEAKENS_BASELINE: _SAME_CASES,
    Reason.PART_OF_SET: _RUN_ALL,
    Reason.MAY_BE_PART: _RUN_ALL,
    Reason.GUESSING: "improve the system, or test it on more cases of both kinds",
    Reason.OTHER_REQUESTS: _SAME_CASES,
    Reason.NO_SHARED_IDS: _SAME_CASES,
    Reason.OTHER_TEST: _SAME_CASES,
    Reason.BORROWED_THRESHOLD: _OWN_SETTINGS,
    Reason.BORROWED_CUTOFF: _OWN_SETTINGS,
    Reason.OVERLOADED: _ADD_STAFF,
    Reason.MISSES_TARGET: _ADD_STAFF,
    Reason.MISSES_TARGET_AT_BOUND: _ADD_STAFF,
    Reason.LOG_MISSES_TARGET: "shorten today's waits, and supply a new log",
    Reason.LOG_HIDES_OPEN: _WHOLE_LOG,
    Reason.LOG_HIDES_LATE: _WHOLE_LOG,
    Reason.LOG_TOO_SHORT: "supply a longer log, or measure how long a review takes",
    Reason.LOAD_LEAVES_OUT_BUSIER: "count the work from every test in the queue's load",
    Reason.BACKLOG: "clear the requests still waiting, or add reviewers",
}
_FOR_THE_RELEASES_OWNER = (Reason.PREVALENCE_UNKNOWN, Reason.LOAD_LEAVES_OUT_BUSIER)


def owner_name(bundle: Counted) -> str:
    """The release's owner, short enough for a sentence."""
    return cut(bundle.release.owner, _LONGEST_NAME)


def owner_step(bundle: Counted, action: str) -> str:
    """Gives an action to the release's owner."""
    return f"The release's owner ({owner_name(bundle)}) must {action}."


def gate_step(gate: GateResult, bundle: Counted) -> str:
    """What would settle a gate. Empty if it passed."""
    if gate.status == "pass":
        return ""
    return owner_step(bundle, _action(gate, bundle.evaluations[gate.evaluation]))


def _action(gate: GateResult, evaluation: Evaluation) -> str:
    if gate.status == "fail":
        return "improve the system and test it again"
    if gate.checks_needed:
        return f"have people check {plural(gate.checks_needed, 'further answer')}, drawn at random"
    if gate.reason in ACTIONS:
        return ACTIONS[gate.reason]
    wording, larger = wording_of(gate, evaluation), "run a larger test on new cases"
    if size := wording.fresh_test(gate):
        larger += f" (about {size})"
    if gate.labels_missing:
        missing = plural(gate.labels_missing, wording.missing)
        return f"add the {missing} behind this result (answered or not), or {larger}"
    return larger


def queue_step(queue: AssessedQueue, bundle: Counted) -> str:
    """What would let the queue pass. Empty if it did."""
    reason = queue.result.reason
    if reason is None:
        return ""
    if reason in _FOR_THE_RELEASES_OWNER:
        return owner_step(bundle, ACTIONS[reason])
    return f"The queue's owner ({cut(queue.plan.owner, _LONGEST_NAME)}) must {ACTIONS[reason]}."
