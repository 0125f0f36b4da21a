"""Which clauses each part of a record supports. A record never shows compliance."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.report.layout.blocks import Block, Bullets, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import whole
from releaserecord.report.pages.record.page import RecordPage

_LEAD = (
    "A record supports a review against these texts; the judgement is the reviewer's. The clause numbers come from "
    "transcriptions, and for ISO from titles only, so check them against the publishers' copies. No clause names "
    "coverage or queue capacity: those rows are a reading."
)
_NEVER_COVERED = (
    "Monitoring after release (Annex IV 9; Art. 72; MANAGE 4.1; A.6.2.6). A way to roll back is not a monitoring plan.",
    "The risk management system as a whole (Annex IV 5; Art. 9), and any impact assessment (Art. 27; A.5.2).",
    "How the system was designed and trained, and its training data (Annex IV 2(a) to (d); Art. 10).",
    "Security, and robustness against attack (Annex IV 2(h); Art. 15(5); MEASURE 2.7).",
    "Logging in use (Art. 12), instructions for use (Art. 13), and reporting incidents (Art. 73).",
    "The standards applied, and the declaration of conformity (Annex IV 7, 8; Art. 47).",
)
_COLUMNS = (
    Column("Part of the record", 25, names_row=True),
    Column("EU AI Act", 27),
    Column("NIST AI RMF 1.0"),
    Column("ISO/IEC 42001"),
)


@dataclass(frozen=True)
class _Clause:
    part: str
    ai_act: str
    nist: str
    iso: str
    present: bool = True


def clauses(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """The clauses that this record bears on, and then what it does not cover."""
    parts = _clauses_of(page)
    table = Table(_COLUMNS, [_row(clause) for clause in parts if clause.present], "text dense")
    yield whole(Heading(2, "Appendix: clauses that this record supports"), Paragraph(_LEAD), table)
    absent = [f"{clause.part} ({_references(clause)}): this record has none." for clause in parts if not clause.present]
    lead = Paragraph("These need other evidence. The list is not complete.")
    yield whole(Heading(3, "What this record does not cover"), lead, Bullets([*absent, *_NEVER_COVERED]))


def _row(clause: _Clause) -> Row:
    return row(clause.part, clause.ai_act, clause.nist, clause.iso)


def _references(clause: _Clause) -> str:
    return "; ".join(filter(None, [clause.ai_act, clause.nist, clause.iso]))


def _clauses_of(page: RecordPage) -> list[_Clause]:
    bundle, release = page.record.bundle, page.record.bundle.release
    explained = any(gate.why for gate in page.assessment.gates)
    sliced = any(evaluation.slices for evaluation in bundle.evaluations.values())
    costed = any(evaluation.costs for evaluation in bundle.evaluations.values())
    return [
        _Clause("System, version and purpose", "Annex IV 1(a)", "MAP 2.1", "A.6.2.7"),
        _Clause("Test data and labels", "Annex IV 2(g); Art. 10(3)", "MEASURE 2.1, 2.3", "A.7.4, A.7.5"),
        _Clause("Counts, rates and intervals", "Annex IV 2(g), 3; Art. 15(3)", "MEASURE 2.3, 2.5", "A.6.2.4"),
        _Clause("Requirements", "Art. 9(8)", "MEASURE 1.1", "A.6.2.2, A.6.2.4"),
        _Clause("Reasons for the requirements", "Annex IV 4", "MEASURE 1.1", "A.6.2.2", explained),
        _Clause("Slices", "Annex IV 3; Art. 13(3)(b)(v)", "MEASURE 2.11", "A.5.4", sliced),
        _Clause("Costs", "Annex IV 2(b)", "MAP 3.2", "", costed),
        _Clause("Review queue", "Annex IV 2(e); Art. 14(4)", "MAP 3.5", "A.3.2", bundle.review_queue is not None),
        _Clause("Limitations and accepted risk", "Art. 9(5)", "MANAGE 1.1, 1.4", "A.6.2.5", bool(release.limitations)),
        _Clause("A way to roll back", "", "MANAGE 2.4", "", release.rollback is not None),
        _Clause("Dated signatures", "Annex IV 2(g)", "MEASURE 1.3", "A.3.2"),
        _Clause("Retention", "Art. 18(1)", "", "", release.retain_until is not None),
    ]
