"""Reviews, in words: what one does to its release, and why one does not count."""

from releaserecord.record.documents.history import Reviewed, ReviewFlaw
from releaserecord.record.figures.assessment import Status

FLAWS: dict[ReviewFlaw, str] = {
    "unproven": "it is unproven",
    "withdrawn": "it was withdrawn",
    "not-cleared": "no entry holds it with every approval: once every role has approved it, add it again",
    "other-artifacts": "its artifacts are not the release's",
    "other-setting": "its threshold or cutoff is not the release's",
    "looser-gates": "it lacks one of the release's requirements, or has it with a looser limit",
    "same-test": (
        "its test was used by the release or an earlier review: take new cases, with a name and ids of their own"
    ),
}
NEEDS_A_REVIEW = (
    "Sign-offs alone cannot release it: it repeats a release whose review failed, was rejected or is overdue. "
    "It needs a review that passes, on new cases; or else a new version and a new test."
)
NEVER_DEPLOYED = (
    "it is a review, which is never deployed: give the release's own record, or build one with a `held_out` test"
)


def versions_text(releases: list[Reviewed]) -> str:
    """As `version 1.0 and version 1.1`."""
    return " and ".join(dict.fromkeys(f"version {release.version}" for release in releases))


def what_a_review_does(releases: list[Reviewed], verdict: Status, owner: str) -> str:
    """For page 1 and the terminal. It holds whoever has signed."""
    versions = versions_text(releases)
    if verdict == "fail":
        return (
            f"{owner} must archive this review, and take {versions} out of service. "
            "Only a later review that passes, on new cases, lets it back."
        )
    if_rejected = "A rejection ends the permission to use the release."
    if verdict == "unproven":
        return f"This does not count as a review of {versions}, even if the risk is accepted. {if_rejected}"
    counts_for = [release for release in releases if release.flaw is None]
    if not counts_for:
        return f"This does not count as a review of {versions}, even if it is approved. {if_rejected}"
    archived = "Once its owner has archived it with every approval that it needs"
    return f"{archived}, this counts as a review of {versions_text(counts_for)}. {if_rejected}"


def why_it_cannot_count(releases: list[Reviewed]) -> list[str]:
    """So that its owner and approvers learn this before they sign. The newest record of a version speaks for it."""
    newest = {release.version: release.flaw for release in releases}
    return [
        f"This review cannot renew or restore the permission to use version {version}, as {FLAWS[flaw]}."
        for version, flaw in newest.items()
        if flaw
    ]


def uncounted_text(entry: int, flaw: ReviewFlaw) -> str:
    """A clause with no capital or full stop."""
    return f"the review in entry {entry} does not count, as {FLAWS[flaw]}"
