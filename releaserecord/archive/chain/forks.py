"""What to say when two git branches each added an entry with one number."""

_CONFLICT_MARKER = b"<<<<<<< "


def has_conflict_markers(data: bytes) -> bool:
    """Whether git left both sides of a merge in this envelope."""
    return _CONFLICT_MARKER in data


def forked_at(number: int) -> str:
    """For when the fork is plain to see."""
    return f"two git branches each added an entry {number}. {_how_to_mend(number)}"


def perhaps_forked_at(number: int) -> str:
    """For damage that a merge would explain, though something else may have done it."""
    return f"If two git branches each added an entry {number}, the merge mixed them. {_how_to_mend(number)}"


def _how_to_mend(number: int) -> str:
    return (
        f"Signed entries cannot be merged or renumbered. Keep the main branch's entries from {number} on, exactly as "
        "they were (`git restore --source=BRANCH --staged --worktree entries`, in the archive). Then add the other "
        "branch's records and events again, with `archive add` and `archive event`, and let only one job write here"
    )
