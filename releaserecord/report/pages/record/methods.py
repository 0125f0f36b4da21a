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
from releaserecord.report.words.prose import Text, bold, code, cut, joined, line, sentences


def evidence(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """How to verify, and the digests of the files that were read and released."""
    record, history = page.record, page.record.bundle.history
    holds = line(
        "This file holds ", sealed_json(record, layout), ", which has every count behind every figure, and no request. "
    )
    facts = [Fact("This record's id", code(page.id))] if layout.on_screen else []  # a PDF has it on every page
    facts += [Fact(_source_title(page, source), code(source.sha256)) for source in record.evidence]
    facts += [Fact(f"Released: {artifact.name}", code(artifact.sha256)) for artifact in record.artifacts]
    if history and history.head:
        facts.append(Fact("Archive head", code(history.head)))
    facts.append(Fact("Issuer's certificate", code(record.issuer.certificate_sha256)))
    facts.append(
        Fact(
            "Made with",
            f"releaserecord {record.tool}, format {record.format}, methods {record.methods}; digests are SHA-256",
        )
    )
    lead = Paragraph(line(holds, _how_to_verify(layout)))
    yield whole(Heading(3, "How to verify", "evidence"), lead, Facts(facts, "dense"), signatures(record, layout))


def _source_title(page: RecordPage, source: Source) -> str:
    title = source.role.capitalize()
    if source.evaluation and page.has_several_evaluations:
        title += f": {cut(source.evaluation, 60)}"
    files = f", {len(source.parts):,} files as one" if source.parts else ""
    return f"{title} ({source.format}{files})"


_RESULTS = line(
    bold("A requirement"),
    " passes when its one-sided 95% bound meets the limit, and fails when even the most favourable reading of what was "
    "observed misses it. Otherwise, or when its evidence is in doubt, it is unproven.",
)
_FACTS = "Counts, and the results of a regression suite, are facts about this test, and are judged without a bound."
_INTERVALS = line(
    bold("Intervals"),
    " of rates are exact binomial (Clopper-Pearson), rounded outwards, and two-sided, so wider than a bound.",
)
_GROUPS = "Repeats or turns count by their effective number, with one more bad group."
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
_FINDINGS = line(
    bold("Findings about slices"),
    " compare each with the rest of the test, by Fisher's test with Holm's correction. They never change the verdict.",
)
_ASSUMPTIONS = line(
    bold("Every bound assumes"),
    " that the requests, or their groups, are independent draws from the traffic to be served, that the labels are "
    "right, and that the system and its requirements were fixed before the test was read.",
)


def methods(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """Describes only the methods that this record uses."""
    every = page.evaluations
    has_facts = any(gate.definition.is_fact or one.evaluation.is_regression for one in every for gate in one.gates)
    has_groups = any(one.evaluation.counts.groups for one in every)
    texts: list[Text] = [
        joined(" ", [_RESULTS, _FACTS if has_facts else None]),
        joined(" ", [_INTERVALS, _GROUPS if has_groups else None]),
    ]
    if any(one.evaluation.classes and one.figures.counts.escalated for one in every):
        texts.append(_RECALL)
    if any(map(_lacks_labels, every)):
        texts.append(_MISSING)
    if any(one.figures.baseline for one in every):
        texts.append(_changes(page))
    texts += _other_bounds(page)
    if any(one.figures.slices or one.figures.searched.label_gaps for one in every):
        texts.append(_FINDINGS)
    yield Heading(2, "Methods and evidence", "methods")
    yield from map(Paragraph, [*texts, _ASSUMPTIONS])


def _lacks_labels(assessed: AssessedEvaluation) -> bool:
    figures = assessed.figures
    return bool(figures.counts.unlabelled or (figures.baseline and figures.baseline.counts.unlabelled))


def _other_bounds(page: RecordPage) -> Iterator[Text]:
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
        bold("A page cannot vouch for itself:"),
        " get the trust file from your own organisation, and run ",
        code(f"releaserecord verify {file} --trust TRUST"),
        ". Offline, it checks each signature, recomputes every figure, and says how the release stands. A signature "
        "shows who issued these figures and that they are unchanged, not that the test was run honestly.",
    )
