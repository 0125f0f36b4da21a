"""How to check a record: the digests that tie it to its files, how its figures were made, and how to verify it."""

from collections.abc import Iterator

from releaserecord.record.counted.gate_sorts import (
    AucLimit,
    MacroLimit,
    MeanChange,
    MeanLimit,
    PercentileLimit,
    RateGap,
)
from releaserecord.record.documents.record import Source
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading, Paragraph
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import sealed_json, signatures, whole
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.words.prose import Text, bold, code, cut, line, sentences


def evidence(page: RecordPage, layout: Layout) -> Iterator[Block]:
    record, history = page.record, page.record.bundle.history
    lead = line(
        "This file holds ",
        sealed_json(record, layout),
        ", which has every count behind every figure, and no request. "
        "These SHA-256 digests tie it to the files that were read and released.",
    )
    facts = [Fact("This record's id", code(page.id))]
    facts += [Fact(_source_title(page, source), code(source.sha256)) for source in record.evidence]
    facts += [Fact(f"Released: {artifact.name}", code(artifact.sha256)) for artifact in record.artifacts]
    if history and history.head:
        facts.append(Fact("Archive head", code(history.head)))
    facts.append(Fact("Issuer's certificate", code(record.issuer.certificate_sha256)))
    facts.append(Fact("Made with", f"releaserecord {record.tool}, format {record.format}, methods {record.methods}"))
    yield whole(Heading(2, "Evidence", "evidence"), Paragraph(lead), Facts(facts, "dense"), signatures(record, layout))


def _source_title(page: RecordPage, source: Source) -> str:
    title = source.role.capitalize()
    if source.evaluation and page.has_several_evaluations:
        title += f": {cut(source.evaluation, 60)}"
    files = f", {len(source.parts):,} files as one" if source.parts else ""
    return f"{title} ({source.format}{files})"


_RESULTS = line(
    bold("Three results."),
    " A requirement passes when its one-sided 95% bound meets the limit. It fails when even the most favourable "
    "reading of what was observed misses the limit. Anything else is unproven: the evidence is too thin to say. Counts"
    " are facts about this test, and are judged without a bound. A requirement is also unproven when the evidence is "
    "in doubt, as when a filter sorts on the result or a classifier is not shown to beat guessing; its note gives the "
    "reason.",
)
_INTERVALS = line(
    bold("Intervals"),
    " are exact binomial (Clopper-Pearson) and are rounded outwards. Tables show both sides, so they are a little "
    "wider than a requirement's own bound. Repeats or turns count by their effective number, with one more bad group.",
)
_RECALL = line(bold("Recall"), " keeps an escalated case in its denominator, so abstaining cannot raise it.")
_PAIRED = (
    "Where both systems were given the same requests, they are compared request by request, with a paired bound "
    "(Gaffke's)."
)
_MELDED = (
    "Where the requests cannot be paired, the bound is the melded one of Fay, Proschan and Brittain, which joins the "
    "two exact intervals."
)
_APART = (
    "Where two means cannot be paired, as when the systems answered different requests, each is taken at its own "
    "bound, with half of the risk."
)
_MISSING = line(
    bold("Missing labels"),
    " count against this release in every requirement, and in favour of any system that it is compared with. The share"
    " of answers that have a label is a fact about this test, and is judged without a bound.",
)
_JUDGE = line(
    bold("A judge's labels"),
    " prove nothing until people check a random sample. The corrected rate weighs the errors that people found under "
    "each of the judge's verdicts by that verdict's share of the answers. Its bound joins the exact bounds of those "
    "three shares, and takes the people to be right.",
)
_SUCCESS = line(
    bold("The success rate"),
    " is here coverage times accuracy, as people checked only some of the answers. Its bound is the product of theirs.",
)
_GRADES = line(
    bold("A judge's scores"),
    " prove nothing. A requirement on them is judged on the scores that people gave a random sample of the answers, "
    "which must be even across the judge's scores, and takes the people to be right.",
)
_MEAN = line(
    bold("A mean"),
    " has Gaffke's bound, which uses the measure's declared range. A missing value counts as the worst in that range.",
)
_PERCENTILE = line(
    bold("A percentile"),
    " is judged as a rate: the share of values that meet the limit, with its exact bound. A missing value misses it.",
)
_AUC = line(
    bold("The AUC"),
    " has Hoeffding's bound, from the number of cases in the smaller class, or their effective number if they come in "
    "groups. A tie counts a half. Every pair that a missing label or score could add counts as lost.",
)
_MACRO = line(
    bold("Macro-F1"),
    " is judged on the mean of every class's exact lower bound on F1. The classes share the 5%, so that all their "
    "bounds hold at once. An unanswered case lowers its class's F1, and a missing label that of every class.",
)
_GAP = line(
    bold("A gap"),
    " passes when the melded bound of Fay, Proschan and Brittain meets the limit for every pair of slices. As the "
    "widest gap is partly chance, it fails only when some pair is shown to be further apart than the limit.",
)
_ASSUMPTIONS = line(
    bold("Every bound assumes"),
    " that the requests, or their groups, are independent draws from the traffic to be served; that the labels are "
    "right; and that the threshold and the requirements were fixed before the held-out set was read. Findings about "
    "slices use Fisher's test with Holm's correction. They inform, and never change the verdict.",
)


def methods(page: RecordPage, layout: Layout) -> Iterator[Block]:
    texts: list[Text] = [_RESULTS, _INTERVALS]
    if any(assessed.evaluation.classes for assessed in page.evaluations):
        texts.append(_RECALL)
    if any(map(_lacks_labels, page.evaluations)):
        texts.append(_MISSING)
    if any(assessed.figures.baseline for assessed in page.evaluations):
        texts.append(_changes(page))
    texts += _other_bounds(page)
    paragraphs = map(Paragraph, [*texts, _ASSUMPTIONS, _how_to_verify(layout)])
    yield whole(Heading(2, "Methods, and how to verify", "methods"), *paragraphs)


def _lacks_labels(assessed: AssessedEvaluation) -> bool:
    figures = assessed.figures
    return bool(figures.counts.unlabelled or (figures.baseline and figures.baseline.counts.unlabelled))


def _other_bounds(page: RecordPage) -> Iterator[Text]:
    """Describes only the bounds that this record uses."""
    judged = [assessed.figures.judged for assessed in page.evaluations if assessed.figures.judged]
    if any(one.own_risk for one in judged):
        yield _JUDGE
    if any(one.own_mean for one in judged):
        yield _GRADES
    if any(rate.times_coverage for assessed in page.evaluations for rate in assessed.figures.rates.values()):
        yield _SUCCESS
    sorts = {type(gate.sort) for gate in page.assessment.gates}
    if sorts & {MeanLimit, MeanChange} or any(assessed.kind.is_graded for assessed in page.evaluations):
        yield _MEAN
    if PercentileLimit in sorts:
        yield _PERCENTILE
    if AucLimit in sorts:
        yield _AUC
    if MacroLimit in sorts:
        yield _MACRO
    if RateGap in sorts:
        yield _GAP


def _changes(page: RecordPage) -> Text:
    """Describes only the bounds that this record uses."""
    found = set()
    for assessed in page.evaluations:
        pairings = [(gate.definition.name, gate.paired) for gate in assessed.gates if gate.paired is not None]
        if before := assessed.figures.baseline:
            pairings += [(name, change.paired) for name, change in before.changes.items()]
        for name, is_paired in pairings:
            found.add(_PAIRED if is_paired else _APART if name in assessed.figures.measures else _MELDED)
    used = [words for words in (_PAIRED, _MELDED, _APART) if words in found]
    return line(bold("Changes from the baseline."), " ", sentences(*used))


def _how_to_verify(layout: Layout) -> Text:
    file = "record.html" if layout.on_screen else "record.pdf"
    return line(
        bold("A page cannot vouch for itself."),
        " To check this file, get the trust file from your own organisation and run ",
        code(f"releaserecord verify {file} --trust TRUST"),
        ". It works offline: it checks each signature, recomputes every figure from the counts, and says whether the "
        "release is cleared. A signature shows who issued these figures and that they are unchanged. It does not show "
        "that the test was run honestly.",
    )
