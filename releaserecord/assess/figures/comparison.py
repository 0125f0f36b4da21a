"""The release beside the system that runs today."""

from releaserecord.assess.figures.curve import by_coverage, plotted
from releaserecord.assess.figures.difference import Compared, change
from releaserecord.assess.figures.mean_change import Worsening
from releaserecord.assess.figures.rates import TWO_SIDED
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.listing import Listing
from releaserecord.record.counted.paired import Paired
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import (
    Block,
    Change,
    Comparison,
    EqualCoverage,
    MeasureFigures,
    Moved,
    PairedChanges,
    Rate,
)
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import Mean, kind_of, leading_mean, means_of
from releaserecord.record.metrics import main_rate
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE
from releaserecord.stats.curve import wrong_at
from releaserecord.stats.significance import mcnemar


def compare_with_baseline(release: SystemResults, listing: Listing) -> Comparison | None:
    """None when the evaluation has no baseline."""
    baseline, stored = release.baseline, release.evaluation.baseline
    if baseline is None or stored is None:
        return None
    changes = _changes(release, baseline) | _changes_in_means(release, baseline)
    return Comparison(
        name=stored.name,
        counts=baseline.overall.counts,
        metrics=baseline.overall.metrics,
        auc=baseline.overall.auc,
        checks=baseline.overall.checks,
        measures=baseline.overall.measures,
        changes=changes,
        answers_less=_answers_less(changes.get(ACCURACY.name), release.overall, baseline.overall),
        moved=_moved(release, baseline)[: listing.moved_slices],
        curve=plotted(baseline, listing.curve_points),
        equal_coverage=_equal_coverage(release, baseline),
        paired=_paired(release, stored.paired),
    )


def _changes(release: SystemResults, baseline: SystemResults) -> dict[str, Change]:
    changes = {}
    for metric in release.metrics:
        if metric not in baseline.metrics:
            continue
        if any(
            rate.corrected or rate.times_coverage
            for rate in (release.overall.rate(metric), baseline.overall.rate(metric))
        ):
            continue  # the bound on a change would be of all the rows' labels, and the rates of people's draw
        if release.whole.by_people and release.overall.rate(metric).sampled:
            continue  # this release's rate is by people's labels, and the baseline's by the judge's
        after, before = release.overall.rate(metric).value, baseline.overall.rate(metric).value
        if after is None or before is None:
            continue
        sides = [Compared(system.whole, system.basis(system.whole, metric)) for system in (release, baseline)]
        rise = change(release, None, metric, None, *sides)
        interval = Interval(-rise.reversed().upper(TWO_SIDED), rise.upper(TWO_SIDED))
        changes[metric.name] = Change(value=after - before, interval=interval, paired=rise.is_paired)
    return changes


def _changes_in_means(release: SystemResults, baseline: SystemResults) -> dict[str, Change]:
    """None is given where the release's are those of a draw."""
    if release.whole.sample or release.whole.by_people:
        return {}
    shared = [mean for mean in means_of(release.evaluation) if mean.name in baseline.overall.measures]
    return {mean.name: change for mean in shared if (change := _change_in(mean, release, baseline))}


def _change_in(mean: Mean, release: SystemResults, baseline: SystemResults) -> Change | None:
    after, before = (system.overall.measures[mean.name].mean for system in (release, baseline))
    if after is None or before is None:
        return None
    worsening = Worsening.of(release, mean.name, None, release.whole, baseline.whole)
    least, most = worsening.lower(TWO_SIDED), worsening.upper(TWO_SIDED)
    interval = Interval(-most, -least) if mean.better == "higher" else Interval(least, most)
    return Change(value=after - before, interval=interval, paired=worsening.is_paired)


def _answers_less(accuracy: Change | None, after: Block, before: Block) -> bool:
    """Right answers must be fewer both as counted and as estimated, so that missing labels alone cannot say so."""
    if accuracy is None or accuracy.value <= 0:
        return False

    def counted(block: Block) -> float:
        return block.counts.right / block.counts.eligible

    def estimated(block: Block) -> float:
        return (block.rate(ACCURACY).value or 0) * (block.rate(COVERAGE).value or 0)

    return counted(after) < counted(before) and estimated(after) < estimated(before)


def _paired(release: SystemResults, paired: Paired | None) -> PairedChanges | None:
    if paired is None:
        return None
    effect, is_graded = COVERAGE.effect(release.whole), kind_of(release.evaluation).is_graded
    fixed, broken, lost = paired.fixed, paired.broken, None
    if paired.results and not is_graded:
        fixed += paired.results["unanswered", "right"]
        lost = paired.results["right", "unanswered"]
    return PairedChanges(
        requests=paired.requests,
        unmatched=paired.unmatched,
        fixed=fixed,
        broken=broken,
        lost=lost,
        newly_escalated=paired.newly_escalated,
        newly_answered=paired.newly_answered,
        p=mcnemar(round(fixed / effect), round((broken + (lost or 0)) / effect)),
    )


def _moved(release: SystemResults, baseline: SystemResults) -> list[Moved]:
    """The slices whose coverage or leading figure changed, the largest change first."""
    mean = leading_mean(release.evaluation)
    shared = []
    for dimension, blocks in release.by_slice.items():
        for value in blocks:
            now, then = release.find(dimension, value), baseline.find(dimension, value)
            if now is not None and then is not None:
                before, after = _summed_up(baseline, then), _summed_up(release, now)
                shared.append(Moved(where={dimension: value}, before=before, after=after))
    # Rounded, so that the last bit of a float never decides the order.
    sizes = [(round(_size_of_move(moved, mean), 9), moved) for moved in shared if _size_of_move(moved, mean)]
    return [moved for _, moved in sorted(sizes, key=lambda sized: -sized[0])]


def _summed_up(system: SystemResults, tally: Tally) -> dict[str, Rate | MeasureFigures]:
    """Its coverage, and the figure that leads."""
    figures: dict[str, Rate | MeasureFigures] = {COVERAGE.name: system.rate(tally, COVERAGE)}
    if mean := leading_mean(system.evaluation):
        return figures | {mean.name: system.measures(tally)[mean.name]}
    rate = main_rate(system.evaluation.kind, system.evaluation.no_positive_class)
    return figures | {rate.name: system.rate(tally, rate)}


def _as_share(figure: Rate | MeasureFigures, mean: Mean | None) -> float:
    """A mean is put on the scale of a rate by its range."""
    if isinstance(figure, Rate):
        return figure.value or 0
    assert mean is not None, "only the mean that leads is compared"
    least, greatest = mean.possible
    return 0 if figure.mean is None else (figure.mean - least) / (greatest - least)


def _size_of_move(moved: Moved, mean: Mean | None) -> float:
    """Weighted by the slice's size, so that a handful of requests does not head the list."""
    sizes: list[float] = []
    for name, after in moved.after.items():
        before = moved.before[name]
        sizes.append(abs(_as_share(after, mean) - _as_share(before, mean)) * min(after.n, before.n) ** 0.5)
    return max(sizes)


def _equal_coverage(release: SystemResults, baseline: SystemResults) -> EqualCoverage | None:
    """At the release's coverage, or else the highest that both curves reach."""
    if not release.results.risk_coverage or not baseline.results.risk_coverage or release.evaluation.quality:
        return None
    operating = release.results.counts.coverage
    coverage = min(operating.answered / operating.eligible, _reach(release), _reach(baseline))
    if coverage == 0:
        return None
    return EqualCoverage(
        coverage=coverage, risk=_risk_at(coverage, release), baseline_risk=_risk_at(coverage, baseline)
    )


def _reach(system: SystemResults) -> float:
    return by_coverage(system)[-1].answered / system.results.counts.coverage.eligible


def _risk_at(coverage: float, system: SystemResults) -> Interval:
    points = by_coverage(system)
    answered = coverage * system.results.counts.coverage.eligible
    least = wrong_at([(point.answered, point.wrong) for point in points], answered)
    most = wrong_at([(point.answered, point.wrong + (point.unlabelled or 0)) for point in points], answered)
    return Interval(least / answered, most / answered)
