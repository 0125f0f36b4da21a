"""What happens next and who does it, in plain words. The gates' notes have the keys and commands for engineers."""

from collections.abc import Iterable, Iterator

from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.figures.assessment import Assessment, GateResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.assessed import assessed_queue
from releaserecord.report.words.advice import size_of_test, terms_of_test, then_a_test
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.labels import checking
from releaserecord.report.words.prose import cut, slice_name

_LONGEST_NAME = 60
_MOST_SIZES = 2
_FRESH_TEST = "test it on new cases that it has not met"
_IMPROVE = "improve the system and test it again"
_RUN_ALL = "run the whole test set, or state the size that was planned"
_SAME_CASES = "run both systems on the same cases"
_CHECK_AT_RANDOM = "have people check a new random sample of the answers"
_OWN_SETTINGS = "compare with the current system at its own settings"
_ADD_STAFF = "add reviewers or hours"

ACTIONS = {
    Reason.MISSES_LIMIT: _IMPROVE,
    Reason.EMPTY: "test it on cases that give this figure",
    Reason.NO_LABELS: "have the answers labelled",
    Reason.MISSING_SCORES: "have the system score every case, answered or not",
    Reason.NO_SUCH_SLICE: "add such requests to the test, or correct their name",
    Reason.CLASS_UNSEEN: "add labelled cases of every class to the test",
    Reason.PREVALENCE_UNKNOWN: "state how common the cases to catch are in real traffic",
    Reason.NOT_PROJECTABLE: "test it on a random sample of real traffic",
    Reason.BASELINE_LACKS_FIGURE: "measure the same figure for the current system",
    Reason.BASELINE_UNDEFINED: "measure the same figure for the current system",
    Reason.ONE_SLICE: "add the other kinds of request to the test",
    Reason.NOT_PAIRED: "give both systems' results for each case, on the same cases",
    Reason.ERRORED_VALUES: "fix what made requests end in an error, and run the whole test again",
    Reason.JUDGE_UNCHECKED: "have people check a random sample of the answers",
    Reason.VERDICT_UNCHECKED: _CHECK_AT_RANDOM,
    Reason.AUDIT_UNEVEN: _CHECK_AT_RANDOM,
    Reason.JUDGE_UNCORRECTED: "have people label every case",
    Reason.JUDGED_BASELINE: "have people label both systems' answers",
    Reason.RETRIED: f"{_FRESH_TEST}, or go back to the earlier terms and only add evidence",
    Reason.LEFT_OUT_DECIDES: "count the cases that were left out, or say why they are no part of this release",
    Reason.ONLY_BAD_LEFT_OUT: "count the cases that were left out",
    Reason.OUTSIDE_RANGE: "count the cases that were left out, with a range that holds them",
    Reason.PART_OF_SET: _RUN_ALL,
    Reason.MAY_BE_PART: _RUN_ALL,
    Reason.GUESSING: "show that it beats guessing, with a better system or more cases of every class",
    Reason.OTHER_REQUESTS: _SAME_CASES,
    Reason.OTHER_TEST: _SAME_CASES,
    Reason.BORROWED_THRESHOLD: _OWN_SETTINGS,
    Reason.BORROWED_CUTOFF: _OWN_SETTINGS,
    Reason.CAPACITY_UNMEASURED: "state the staff and the traffic, and measure how long a review takes",
    Reason.OVERLOADED: _ADD_STAFF,
    Reason.MISSES_TARGET: _ADD_STAFF,
    Reason.MISSES_TARGET_AT_BOUND: _ADD_STAFF,
    Reason.LOG_MISSES_TARGET: "shorten today's waits, and supply a new log",
    Reason.LOG_TOO_SHORT: "supply a longer log, or measure how long a review takes",
    Reason.LOAD_LEAVES_OUT_BUSIER: "count the work from every test in the queue's load",
    Reason.BACKLOG: "clear the requests still waiting, or add reviewers",
}
_SETTLED_BY_CHECKS = (Reason.JUDGE_UNCHECKED, Reason.VERDICT_UNCHECKED, Reason.JUDGE_UNCORRECTED)
_FOR_THE_RELEASES_OWNER = (Reason.PREVALENCE_UNKNOWN, Reason.LOAD_LEAVES_OUT_BUSIER)


def owner_name(bundle: Counted) -> str:
    """The release's owner, short enough for a sentence."""
    return cut(bundle.release.owner, _LONGEST_NAME)


def next_steps(assessment: Assessment) -> list[str]:
    """For a release that did not pass: for each owner, all that they must do, and nothing twice."""
    bundle, queue = assessment.bundle, assessed_queue(assessment)
    of_release = list(_for_the_gates(assessment))
    of_queue: list[str] = []
    for reason in queue.result.obstacles if queue else ():
        is_the_releases = reason in _FOR_THE_RELEASES_OWNER or ACTIONS[reason] in of_release
        (of_release if is_the_releases else of_queue).append(ACTIONS[reason])
    if not of_release and not of_queue:
        of_release = [_FRESH_TEST]  # only its history stands in the way
    steps = []
    if of_release:
        steps.append(f"The release's owner ({owner_name(bundle)}) must {_all_of(of_release)}.")
    if queue and of_queue:
        steps.append(f"The queue's owner ({cut(queue.plan.owner, _LONGEST_NAME)}) must {_all_of(of_queue)}.")
    return steps


def _all_of(actions: Iterable[str]) -> str:
    """A sentence for each, as one action may hold an "and" or an "or" of its own."""
    return ". They must also ".join(dict.fromkeys(actions))


def _for_the_gates(assessment: Assessment) -> Iterator[str]:
    """First what is wrong with the system or the evidence, and then how much more evidence each test needs."""
    for gate in assessment.gates:
        if gate.status == "fail":
            yield _IMPROVE
    for gate in assessment.gates:
        for reason in gate.obstacles:
            if reason in ACTIONS and not (gate.checks_needed and reason in _SETTLED_BY_CHECKS):
                yield ACTIONS[reason]
    for name, evaluation in assessment.bundle.evaluations.items():
        gates = [gate for gate in assessment.gates if gate.evaluation == name]
        which = f"for “{cut(name, _LONGEST_NAME)}”, " if len(assessment.evaluations) > 1 else ""
        for action in _more_evidence(gates, evaluation):
            yield which + action


def _more_evidence(every_gate: list[GateResult], evaluation: Evaluation) -> Iterator[str]:
    """One audit and one test serve every gate, so they must be as large as the neediest asks.

    After a fail the system must change, and neither this test's missing labels nor its rates then matter.
    """
    gates = [gate for gate in every_gate if gate.status == "unproven"]
    if checks := max((gate.checks_needed or 0 for gate in gates), default=0):
        yield f"have people {checking(evaluation)} {plural(checks, 'further answer')}, drawn at random"
        if any(gate.checks_needed and gate.labels_missing for gate in gates):
            yield "fill in those that were drawn before and left blank"
    too_few = [gate for gate in gates if Reason.BOUND_TOO_WIDE in gate.obstacles and not gate.checks_needed]
    if not too_few or any(gate.status == "fail" for gate in every_gate):
        return
    larger = "run a larger test on new cases" + _sizes(too_few, evaluation)
    if not all(gate.labels_missing for gate in too_few):
        yield larger
        return
    missing = " and ".join(dict.fromkeys(f"{wording_of(gate).missing}s" for gate in too_few)) + " behind these results"
    if len(too_few) == 1:
        missing = f"{plural(too_few[0].labels_missing or 0, wording_of(too_few[0]).missing)} behind this result"
    yield f"add the {missing} (answered or not){then_a_test(too_few, evaluation, larger)}"


def _sizes(gates: list[GateResult], evaluation: Evaluation) -> str:
    """The size, if a short one would serve all these gates, and the terms on which it would."""
    terms = terms_of_test(gates, evaluation)
    without_size = f" ({terms.removeprefix(', ')})" if terms else ""
    largest: dict[tuple[str, str], str] = {}
    for gate in sorted(gates, key=lambda gate: gate.fresh_test or 0):
        size = size_of_test(gate, evaluation)
        if size is None:
            return without_size
        of_class = f" of the class “{gate.of_class}”" if gate.of_class else ""
        place = of_class + (f" where {slice_name(gate.where, evaluation.slices)}" if gate.where else "")
        counted = size.partition(" ")[2]
        largest[counted, place] = size + place
    if len(largest) > _MOST_SIZES:
        return without_size
    return f" (about {' and '.join(largest.values())}{terms})"
