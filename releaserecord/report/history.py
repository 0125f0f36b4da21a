"""What an archive knew of a system, in words."""

from releaserecord.record.history import EarlierGate, History
from releaserecord.report.digits import plural
from releaserecord.report.limits import gate_text, limit_text, target_text


def history_lines(history: History) -> list[str]:
    """Earlier attempts, earlier uses of each held-out set, and each limit that has been loosened."""
    lines = [_attempts(history)]
    for name, uses in history.uses.items():
        if uses:
            whose = f" of {name}" if len(history.uses) > 1 else ""
            lines.append(f"The held-out set{whose} was used by {plural(uses, 'earlier record')}.")
    lines += map(_loosened, history.loosened)
    if history.wait_target:
        target = target_text(history.wait_target)
        lines.append(f"Since an earlier record, the wait target of {target} was loosened or dropped.")
    return lines


def _attempts(history: History) -> str:
    if history.attempts:
        return (
            f"This version had {plural(history.attempts, 'earlier attempt')}: {history.not_passed:,} did not pass, "
            f"and {plural(history.rejections, 'was', 'were')} rejected."
        )
    if history.records:
        return f"The archive has {plural(history.records, 'record')} of this system, and none of this version."
    return "The archive has no earlier record of this system."


def _loosened(earlier: EarlierGate) -> str:
    gate = earlier.gate
    if earlier.now is None:
        change = "was dropped"
    else:
        change = f"was loosened to {limit_text(gate.definition, gate.rule, earlier.now)}"
    return f"Since an earlier record, the gate on {gate_text(gate)} in {earlier.evaluation} {change}."
