"""An evaluation against its baseline, in words: what changed in all, and what became of each request."""

from typing import Literal

from releaserecord.assess.figures.rates import rate_of
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Baseline
from releaserecord.record.counted.paired import RESULTS, Paired, Result
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Comparison, PairedChanges, Rate
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.overall import COVERAGE, RISK, SUCCESS_RATE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.gate_sorts.measures import mean_clause
from releaserecord.report.words.gate_sorts.rates import rate_clause
from releaserecord.report.words.lead import OF_ANSWERS, Figure, Lead, MeanLead, of_rate
from releaserecord.report.words.prose import Text, bold, line, named, sentence, sentences

_GIVE_ROWS = "To compare request by request, run the baseline on this test, and give its results as `baseline.rows`."


def against_current_system(assessed: AssessedEvaluation) -> Text | None:
    """For the terminal. None with no baseline."""
    before = assessed.figures.baseline
    if before is None:
        return None
    if in_all := change_in_all(assessed):
        return line(bold("Against the current system"), " (", named(before.name), f"): {in_all}")
    return line("Current system (", named(before.name), f"): {_own_figures(assessed, before)}.")


def _own_figures(assessed: AssessedEvaluation, before: Comparison) -> str:
    shown = [(lead, lead.shown_in(before)) for lead in (of_rate(COVERAGE), assessed.lead)]
    return ", and ".join(lead.clause(figure) for lead, figure in shown if figure.is_defined)


def change_in_all(assessed: AssessedEvaluation) -> str | None:
    """What the comparison leads with, where a mean leads or answers are right or wrong. It has no capital."""
    before = assessed.figures.baseline
    if before and assessed.lead.name in before.changes and isinstance(assessed.lead, MeanLead):
        return _change_in_the_mean(assessed, before, assessed.lead)
    if before is None or SUCCESS_RATE.name not in before.metrics:
        return None
    old, new = _both(assessed, before, SUCCESS_RATE)
    whose = "by the judge's labels, " if judge_of(assessed.evaluation) else ""
    now, then = rate_clause(SUCCESS_RATE, digits.shown(new)), spelled(digits.shown(old))
    way = _way(old, new)
    lead = f"{whose}{now}, {f'{way} from' if way else 'against'} {then}."
    if any(rate.sampled or rate.corrected for rate in (old, new)):
        rest = f"For the current system, {_own_figures(assessed, before)}"
    else:
        rest = _the_other_requests(assessed, before, has_gained=way == "up")
    return sentences(lead, _against_chance(assessed, before, of_rate(SUCCESS_RATE)), sentence(rest))


def _change_in_the_mean(assessed: AssessedEvaluation, before: Comparison, lead: MeanLead) -> str:
    whose = "by the judge's scores, " if judge_of(assessed.evaluation) else ""
    old, new = lead.of(before), lead.of(assessed.figures)
    way = _way(old, new)
    now, then = mean_clause(lead.mean, lead.shown(new).lead), lead.shown(old).lead
    answered = None
    if before.counts.escalated or assessed.figures.counts.escalated:
        old_share, new_share = (spelled(digits.shown(block.rate(COVERAGE))) for block in (before, assessed.figures))
        answered = f"It answered {new_share}, against {old_share}."
    said = f"{whose}{now}, {f'{way} from' if way else 'against'} {then}."
    return sentences(said, _against_chance(assessed, before, lead), answered)


def _both(assessed: AssessedEvaluation, before: Comparison, metric: RateMetric) -> tuple[Rate, Rate]:
    """The baseline's rate and the release's. An audit corrects only one, so under a judge neither is corrected."""
    evaluation = assessed.evaluation
    if judge_of(evaluation) and evaluation.baseline:
        return rate_of(Tally(evaluation, evaluation.baseline.counts), metric), rate_of(assessed.tally, metric)
    return before.rate(metric), assessed.figures.rate(metric)


def _way(old: Figure, new: Figure) -> str | None:
    """`up` or `down`, if no missing label could make it otherwise."""
    if old.range is None or new.range is None:
        return None
    if new.range.low > old.range.high:
        return "up"
    return "down" if new.range.high < old.range.low else None


def _against_chance(assessed: AssessedEvaluation, before: Comparison, lead: Lead) -> str | None:
    shown, baseline = _change_shown(assessed, lead), assessed.evaluation.baseline
    if shown is None:
        return None
    if shown != "neither":
        return f"That {shown} is more than chance would explain."
    if (baseline and baseline.unshared) or before.counts.unlabelled or assessed.figures.counts.unlabelled:
        return "Chance and the unknown results could explain that."
    return "Chance could explain that difference." if before.changes[lead.name].value else None


def loss_beyond_chance(assessed: AssessedEvaluation) -> str | None:
    """For page 1, whose large figures alone do not show whether a fall is real."""
    for lead in (assessed.lead, of_rate(SUCCESS_RATE)):
        if _change_shown(assessed, lead) == "loss":
            return f"It is worse than the current system, by more than chance would explain, on {_subject(lead)}."
    return None


def lead_within_chance(assessed: AssessedEvaluation) -> str | None:
    """The same, where the two systems' figures differ and that shows nothing."""
    if _change_shown(assessed, assessed.lead) == "neither":
        return f"The test does not show that it differs from the current system on {_subject(assessed.lead)}."
    return None


def _subject(lead: Lead) -> str:
    """The rest of page 1 may count either the right answers or the wrong ones."""
    return "how often it makes a mistake" if lead.name in OF_ANSWERS else lead.meaning


def _change_shown(assessed: AssessedEvaluation, lead: Lead) -> Literal["gain", "loss", "neither"] | None:
    """By the interval in the table of changes, so that all pages agree. None where no change is judged."""
    before = assessed.figures.baseline
    change = before.changes.get(lead.name) if before else None
    if change is None or assessed.evaluation.is_regression:
        return None
    if change.interval.low <= 0 <= change.interval.high:
        return "neither"
    return "gain" if (change.interval.low > 0) == (lead.better == "higher") else "loss"


def _the_other_requests(assessed: AssessedEvaluation, before: Comparison, has_gained: bool) -> str:
    """With the right answers, these add up to all the requests."""
    old, new = before.counts, assessed.figures.counts

    def moved(name: str, then: int, now: int) -> str:
        if old.eligible != new.eligible:
            return f"{name} went from {then:,} of {old.eligible:,} to {now:,} of {new.eligible:,}"
        if then == now:
            return f"{name} stayed at {now:,}"
        return f"{name} {'rose' if now > then else 'fell'} from {then:,} to {now:,}"

    clauses = [moved("wrong answers", old.wrong, new.wrong)]
    if has_gained and new.wrong * old.eligible > old.wrong * new.eligible:
        clauses[0] = f"but {clauses[0]}"
    if old.unlabelled or new.unlabelled:
        clauses.append(moved("answers with no label", old.unlabelled, new.unlabelled))
    if old.escalated or new.escalated:
        clauses[0] += _as_shares_of_answers(*_both(assessed, before, RISK))
        clauses.append(moved("unanswered requests", old.escalated, new.escalated))
    *others, last = clauses
    return f"{', '.join(others)}, and {last}" if others else last


def _as_shares_of_answers(old: Rate, new: Rate) -> str:
    if min(old.n, new.n) < digits.FEWEST_FOR_PERCENT:
        return ""
    return f" ({digits.shown(old).lead} of answers then, {digits.shown(new).lead} now)"


def request_by_request(assessed: AssessedEvaluation) -> str | None:
    """What became of the requests that both systems were given, or why that is not known."""
    baseline, before = assessed.evaluation.baseline, assessed.figures.baseline
    if baseline is None or before is None:
        return None
    if baseline.paired is None or before.paired is None:
        return _why_unpaired(baseline)
    changes = before.paired
    same = f"On the same {plural(changes.requests, assessed.nouns.request, assessed.nouns.requests)}"
    newly = f"It newly answered {changes.newly_answered:,}, and newly escalated {changes.newly_escalated:,}."
    if assessed.kind.is_graded:
        scored = "the judge scored both" if judge_of(assessed.evaluation) else "both have a score"
        both = f"where {scored}, it did better on {changes.fixed:,} and worse on {changes.broken:,}"
        is_suite, has_moved = assessed.evaluation.is_regression, changes.newly_answered or changes.newly_escalated
        test = None if is_suite else f"The sign test gives {digits.p_value(changes.p)}."
        return sentences(f"{same}, {both}.", test, newly if has_moved else None)
    if SUCCESS_RATE.name not in before.metrics:
        return None
    if changes.lost is None:
        both = f"among those that both answered, it fixed {changes.fixed:,} and broke {changes.broken:,}"
        return sentences(f"{same}, {both}.", newly)
    has_unknowns = before.counts.unlabelled or assessed.figures.counts.unlabelled
    of_known = ", which unlike the table leaves the unknown results out," if has_unknowns else ""
    return sentences(
        f"{same}, {_fixed_and_lost(baseline.paired, changes)}.",
        _labels_moved(baseline.paired),
        newly if changes.newly_answered or changes.newly_escalated else None,
        None if assessed.evaluation.is_regression else f"McNemar's test{of_known} gives {digits.p_value(changes.p)}.",
    )


def _fixed_and_lost(paired: Paired, changes: PairedChanges) -> str:
    then = sum(paired.results["right", result] for result in RESULTS)
    now = sum(paired.results[result, "right"] for result in RESULTS)
    fixed = f"fixed {changes.fixed:,}"
    if unanswered := paired.results["unanswered", "right"]:
        fixed += f" ({changes.fixed - unanswered:,} wrong before, {unanswered:,} unanswered)"
    broke = f"broke {changes.broken:,} (now wrong) and lost {changes.lost:,} (now unanswered)"
    return f"{then:,} right became {now:,}: this release {fixed}, {broke}"


def _labels_moved(paired: Paired) -> str | None:
    """The rest of the difference between the two numbers of right answers."""
    unlabelled: Result = "unlabelled"
    gained, gone = paired.results[unlabelled, "right"], paired.results["right", unlabelled]
    if not gained and not gone:
        return None
    return f"Right answers that had no label before add {gained:,}, and those that have none now take away {gone:,}."


def _why_unpaired(baseline: Baseline) -> str:
    if baseline.is_earlier_record:
        return f"An earlier record holds no requests, so it cannot be paired. {_GIVE_ROWS}"
    if baseline.shared_ids:
        return "Both files have some of the same requests, but their rows are not paired one to one."
    if baseline.shared_ids == 0:
        return f"The two files share no ids, so they cannot be paired. {_GIVE_ROWS}"
    return "The comparison is unpaired: to compare request by request takes two files of rows, each with an id."
