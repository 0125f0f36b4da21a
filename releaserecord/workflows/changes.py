"""Lists the requests that were fixed, broken and lost since the baseline. The list is no part of any record."""

from pathlib import Path

from releaserecord.bundle.parsing.load import Input
from releaserecord.problems import Problem, Refusal
from releaserecord.record.figures.assessment import Assessment
from releaserecord.workflows.check import count_with_history, judge
from releaserecord.workflows.steps.counting import CountedBundle, NewRelease
from releaserecord.workflows.steps.open_bundle import open_bundle
from releaserecord.workflows.steps.sheets import sheet
from releaserecord.workflows.steps.writing import check_absent, write_file


def check_with_changes(
    bundle: Input, trust: Path | None, archive: Path | None, out: Path
) -> tuple[CountedBundle, Assessment]:
    """Judges a bundle, and writes its changes to the new CSV file `out`. Raises Refusal with nothing written."""
    check_absent(out)
    with open_bundle(bundle, trust) as opened:
        release = NewRelease(opened)
        found = count_with_history(release, archive)
        changed_ids = release.changed_ids()
    if not changed_ids:
        lack = "no evaluation has a baseline whose rows share its ids"
        if any(one.baseline and one.baseline.is_earlier_record for one in found.counted.evaluations.values()):
            lack = "an earlier record holds no requests, so it cannot be paired"
        message = f"`--changes` compares requests by id, and {lack}"
        fix = "give a `baseline` with `rows`, and an id in both files; or leave out `--changes`"
        with found.document.locating():
            raise Refusal(Problem("missing-key", message, ("evaluations",), fix))
    lines = [["evaluation", "change", "group", "id"]]
    for name, changes in changed_ids.items():
        lines += [[name, changed.change, changed.group or "", changed.id] for changed in changes]
    assessment = judge(found)
    write_file(out, sheet(lines))
    return found, assessment
