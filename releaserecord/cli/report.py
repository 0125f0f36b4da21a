"""An assessment for the terminal, and as Markdown for a job summary or a pull request."""

import re
from collections.abc import Iterator

from releaserecord.assess.results import Assessment, EvaluationResult
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import METRICS
from releaserecord.cli import output
from releaserecord.problems import Refusal
from releaserecord.render import digits, tables
from releaserecord.render.digits import plural
from releaserecord.render.gates import staffing_text, target_text, where_text
from releaserecord.render.summary import Summary, baseline_text, least_covered
from releaserecord.text import printable

_COLUMNS = ("Result", "Gate", "Observed", "At 95%", "Must be", "Coverage")
_GATES = 30


def _gates(summary: Summary) -> tuple[list[list[str]], list[str]]:
    """The table's rows, and the notes under it."""
    capped = tables.cap(summary.gates, _GATES)
    rows = [
        [
            row.status,
            row.title,
            str(row.observed),
            row.bound,
            row.limit,
            str(digits.shown(row.coverage)) if row.coverage else "",
        ]
        for row in capped.rows
    ]
    notes = [f"{row.title}: {row.note}" for row in capped.rows if row.note]
    return rows, notes + [f"{capped.more:,} more gates, none worse than these, are in the JSON."] * bool(capped.more)


def _evaluation(evaluation: Evaluation, result: EvaluationResult) -> Iterator[str]:
    counts, cost = result.counts, result.cost
    divided = ", ".join(f"{n:,} {name}" for _, name, n, _, _ in tables.division(evaluation, counts))
    size = plural(counts["eligible"], *(("query", "queries") if evaluation.k else ("request", "requests")))
    named_errors = METRICS[errors := tables.error_metric(evaluation)].title.lower()
    yield f"{size}: {divided}."
    yield f"Coverage {digits.shown(result.rate('coverage'))}; {named_errors} {digits.shown(result.rate(errors))}."
    if (reading := evaluation.reading) and (reading.title_rows or reading.blank_rows):
        yield f"Skipped {plural(reading.title_rows, 'title row')} and {plural(reading.blank_rows, 'empty row')}."
    if "end_to_end_success" in result.metrics:
        yield f"With the reviewers' work, {digits.shown(result.rate('end_to_end_success'))} of requests end right."
    if least := least_covered(result):
        yield f"It answers least for {least[0]}, with coverage {digits.shown(least[1])}."
    for findings, lead in (
        (result.weak_slices, "Errors cluster in"),
        (result.coverage_gaps, "Escalations cluster in"),
        (result.label_gaps, "Missing labels cluster in"),
    ):
        if named := [f"{where_text(f.where) or 'the lowest-scoring answers'} ({f.k:,}/{f.n:,})" for f in findings[:3]]:
            yield f"{lead} {'; '.join(named)}."
    if compared := baseline_text(evaluation, result):
        yield compared
    if result.baseline and (paired := result.baseline.paired):
        yield "On the same requests: {fixed:,} fixed, {broken:,} broken, {newly_escalated:,} newly escalated.".format(
            **paired
        )
    if precision := result.projected.get("precision"):
        yield (
            f"Projected to real traffic, precision is {digits.percents(precision.range)}; "
            f"in the test it is {digits.shown(result.rate('precision'))}."
        )
    yield f"A request costs {digits.amounts(cost.per_request)} {evaluation.costs.unit}{', projected' * cost.projected}."
    for even in cost.break_even[:3]:
        if even.ratio is not None:
            cautious, broad = (evaluation.risk_coverage[index].name for index in (even.cautious, even.broad))
            yield (
                f"{cautious} is cheaper than {broad} when a wrong answer costs "
                f"over {digits.amount(even.ratio)} escalations."
            )
    if result.areas.aurc is not None:
        yield (
            f"Areas under the curve, lower being better: AURC {result.areas.aurc:.4g}, AUGRC {result.areas.augrc:.4g}."
        )


def _queue(assessment: Assessment) -> Iterator[str]:
    if (queue := assessment.bundle.review_queue) and (result := assessment.queue):
        yield (
            f"{queue.owner} owns it; the target is {target_text(queue.wait_target)}; {result.unresolved:,} unresolved."
        )
        yield (
            f"Modelled: {digits.amount(result.escalations_per_hour or 0)} escalations an hour. "
            f"{staffing_text(queue, result)}"
        )


def _sections(assessment: Assessment, summary: Summary) -> list[tuple[str, list[str]]]:
    bundle = assessment.bundle
    sections = [
        (f"Evaluation: {name}", list(_evaluation(bundle.evaluations[name], result)))
        for name, result in assessment.evaluations.items()
    ]
    sections += [
        ("Review queue", list(_queue(assessment))),
        ("What the evidence does not show", summary.caveats + bundle.release.limitations),
    ]
    return [(title, lines) for title, lines in (*sections, ("History", summary.history)) if lines]


def show(assessment: Assessment, summary: Summary) -> None:
    release, (rows, notes) = assessment.bundle.release, _gates(summary)
    output.line(f"{assessment.verdict.upper()}  {release.system} {release.version}", output.COLOURS[assessment.verdict])
    output.paragraphs([summary.why])
    output.paragraphs(summary.alerts, "! ")
    output.line()
    output.table(_COLUMNS, rows, left=2)
    if notes:
        output.line()
        output.paragraphs(notes)
    for title, lines in _sections(assessment, summary):
        output.line()
        output.line(title, "reset")
        output.paragraphs(lines, "  - ")


def _plain(words: str) -> str:
    """Users' text as Markdown. Mentions, references and addresses are broken up, or a forge would link them."""
    escaped = re.sub(r"[\\`*_\[\]|~!$]", r"\\\g<0>", printable(words).replace("&", "&amp;").replace("<", "&lt;"))
    return re.sub(r"[@#]|:(?=//)|(?<=www)\.", "\\g<0>\u200b", escaped)


def refusal_markdown(refusal: Refusal) -> str:
    return "\n".join(
        ["## Refused", "", *(f"- {_plain(f'{problem}. Help: {problem.help}')}" for problem in refusal.problems)]
    )


def markdown(assessment: Assessment, summary: Summary) -> str:
    release, (rows, notes) = assessment.bundle.release, _gates(summary)
    grid = [" | ".join(map(_plain, row)) for row in (_COLUMNS, *rows)]
    grid.insert(1, "--- | --- | ---: | ---: | ---: | ---:")
    blocks = [
        f"## {assessment.verdict.capitalize()}: {_plain(release.system)} {_plain(release.version)}",
        _plain(summary.why),
    ]
    blocks += [f"> {_plain(alert)}" for alert in summary.alerts] + [
        "\n".join(f"| {row} |" for row in grid),
        *map(_plain, notes),
    ]
    for title, lines in _sections(assessment, summary):
        blocks += [f"### {_plain(title)}", "\n".join(f"- {_plain(item)}" for item in lines)]
    return "\n\n".join(blocks)
