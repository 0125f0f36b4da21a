"""What an evaluation tested, its totals, and what people found when they checked a judge's labels."""

from collections.abc import Iterator

from releaserecord.record.counted.counts import Audit, AuditedAnswers
from releaserecord.record.counted.evaluation import Sampling, Split
from releaserecord.record.counted.terms import Terms
from releaserecord.record.figures.evaluation import Judged, MeasureFigures, Rate, Totals
from releaserecord.record.metrics.overall import RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Column, Fact, Facts, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import figure_text, whole
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.evaluation import size_text, skipped_text
from releaserecord.report.words.grades import is_graded_by_a_sample
from releaserecord.report.words.labels import is_corrected, judge_text
from releaserecord.report.words.prose import sentences

_SPLITS: dict[Split, str] = {
    "held_out": "kept apart from development",
    "regression": "a regression suite of known cases",
    "production": "a sample of live traffic",
}
_DRAWN: dict[Sampling, str] = {
    "random": "drawn at random from real traffic",
    "curated": "curated",
    "enriched": "enriched with extra cases to catch",
}


def held_out_set(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Which set it was, who labelled it, when the system answers, and the totals."""
    evaluation, dataset = assessed.evaluation, assessed.evaluation.dataset
    facts = [
        Fact("Test set", f"{dataset.name}, {_SPLITS[dataset.split]}; {_DRAWN[dataset.sampling]}"),
        Fact("Who counts", dataset.eligibility),
        Fact("Labels", dataset.labels),
        Fact("Judge", dataset.judge),
        Fact("Sample for labelling", dataset.label_sample),
        *_settings(evaluation),
    ]
    if development := evaluation.development:
        facts.append(Fact("Development rows", f"{development.checked:,}, none of them among the held-out rows"))
    facts.append(Fact("Sent to people", ", ".join(evaluation.sent_to_people or [])))
    if reading := evaluation.reading:
        facts.append(Fact("Harness log", ", ".join(filter(None, [reading.model, reading.date]))))
    yield Facts([*facts, *_totals(assessed)], "dense")


def _settings(terms: Terms) -> Iterator[Fact]:
    policy = terms.policy
    if policy.threshold is None:
        yield Fact("It abstains", policy.rule or "Never")
    else:
        rule = f"{policy.signal} is {policy.accept.replace('_', ' ')} {digits.exact(policy.threshold)}"
        yield Fact("It answers when", f"{rule}, a threshold chosen on {policy.chosen_on}")
    if cutoff := terms.cutoff:
        rule = f"the score is at least {digits.exact(cutoff.at_least)}"
        yield Fact("It raises an alarm when", f"{rule}, a cutoff chosen on {cutoff.chosen_on}")


def _totals(assessed: AssessedEvaluation) -> Iterator[Fact]:
    """Where every row that was read went. What is zero is left out."""
    totals, reading = assessed.figures.counts, assessed.evaluation.reading
    if reading and not assessed.kind.has_hits:
        balance = (
            f"{reading.requests:,} = {totals.eligible:,} in scope + {totals.ineligible:,} out of scope "
            f"+ {reading.left_out:,} left out."
        )
        is_all_in_scope = reading.requests == totals.eligible
        yield Fact("Read", sentences(None if is_all_in_scope else balance, skipped_text(assessed)))
    answered = "all answered"
    if totals.escalated:
        answered = f"{totals.answered:,} answered and {totals.escalated:,} not"
    if totals.errored:
        answered += f" ({totals.errored:,} by an error)"
    yield Fact("In scope", f"{size_text(assessed)}, {answered}")
    yield Fact("Results", _results_text(assessed))


def _results_text(assessed: AssessedEvaluation) -> str:
    totals, nouns = assessed.figures.counts, assessed.nouns
    labelled = plural(totals.labelled, nouns.answer, nouns.answers)
    results = f"{labelled} {nouns.right}"
    if not assessed.kind.is_graded:
        results = f"{totals.wrong:,} {nouns.wrong} of {labelled}"
    if totals.unlabelled:
        results += f"; another {totals.unlabelled:,} {nouns.unlabelled}"
    return results


def judge(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Nothing where people made the labels."""
    judged, audit = assessed.figures.judged, assessed.evaluation.counts.audit
    if judged is None:
        return
    blocks: list[Block] = [Heading(3, "The judge"), Paragraph(judge_text(assessed))]
    if audit:
        blocks += _agreement(audit, assessed.figures.counts)
    if judged.own_mean:
        blocks += _means(assessed, judged.own_mean, judged.agreement)
    elif is_corrected(assessed) or (assessed.tally.by_people and assessed.figures.rate(RISK).sampled):
        blocks += [Heading(4, "With and without people's checks"), _risks(assessed.figures.rate(RISK), judged)]
    yield whole(*blocks)


def _agreement(audit: Audit, totals: Totals) -> Iterator[Block]:
    columns = [
        Column("The judge says", 32, names_row=True),
        Column("Answers"),
        Column("Checked"),
        Column("People say right"),
        Column("People say wrong"),
    ]
    rows = [
        _verdict_row("Right", totals.right, audit.passed),
        _verdict_row("Wrong, or no verdict", totals.answered - totals.right, audit.flagged),
    ]
    yield Heading(4, "What people found")
    yield Table(columns, rows, "dense")
    if skipped := audit.passed.no_verdict + audit.flagged.no_verdict:
        answers = plural(skipped, "answer that was", "answers that were")
        yield Paragraph(f"Counted as checked and wrong: {answers} drawn and got no verdict from a person.", "quiet")


def _verdict_row(verdict: str, answers: int, checked: AuditedAnswers) -> Row:
    counts = (answers, checked.answers, checked.answers - checked.wrong, checked.wrong)
    return row(verdict, *(f"{count:,}" for count in counts))


def _risks(corrected: Rate, judged: Judged) -> Table:
    rates = {
        f"{RISK.title}, corrected by people's checks": corrected,
        f"{RISK.title}, on the judge's word alone": judged.own_risk,
        "The judge agrees with people": judged.agreement,
    }
    return _beside_each_other({title: digits.shown(rate) for title, rate in rates.items() if rate})


def _means(assessed: AssessedEvaluation, own: MeasureFigures, agreement: Rate | None) -> Iterator[Block]:
    if not is_graded_by_a_sample(assessed):
        return
    lead = assessed.lead
    shown = {
        f"{lead.title}, as people scored it": lead.shown_in(assessed.figures),
        f"{lead.title}, on the judge's word alone": lead.shown(own),
    }
    if agreement:
        shown["The judge gives the very score that people do"] = digits.shown(agreement)
    yield from (Heading(4, "With and without people's scores"), _beside_each_other(shown))


def _beside_each_other(shown: dict[str, digits.Shown]) -> Table:
    rows = [row(title, figure_text(figure), figure.interval) for title, figure in shown.items()]
    columns = [Column("Figure", names_row=True), Column("Observed", 36), Column("95% interval", 17)]
    return Table(columns, rows, "dense stacked")
