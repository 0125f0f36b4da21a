import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import options, output
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.assess.threshold import Candidate
    from releaserecord.workflows.threshold import Picked


def _share(given: str) -> float:
    from releaserecord.bundle.scalars import share

    try:
        if 0 < (value := share(given)) < 1:
            return value
    except ValueError:
        pass
    raise typer.BadParameter("write a share above 0% and below 100%, such as 2% or 0.02")


def threshold(
    bundle: options.Bundle,
    rows: Annotated[Path, typer.Option(metavar="FILE", help="Development rows, read as the bundle's own are.")],
    risk: Annotated[float | None, typer.Option(parser=_share, metavar="SHARE", help="The risk to certify: 2%.")] = None,
    cheapest: Annotated[
        bool, typer.Option("--cheapest", help="Pick the least cost instead, with no guarantee.")
    ] = False,
    evaluation: Annotated[str | None, typer.Option(metavar="NAME", help="Which one, if there are several.")] = None,
    printed: options.Output = Format.text,
) -> None:
    """Pick a threshold or cutoff on development rows, and print the lines to paste."""
    if cheapest == (risk is not None):
        raise typer.BadParameter("give either --risk or --cheapest")
    with output.outcome(printed == Format.json):
        from releaserecord.workflows.threshold import pick

        picked = pick(bundle, rows, risk, evaluation)
        if printed == Format.json:
            output.as_json(picked.to_json())
        else:
            _show(picked, rows.name.partition(".")[0])
        raise output.exit_for(picked.choice.chosen is not None)


def _rule(candidate: "Candidate") -> str:
    return (
        "answer all" if candidate.threshold is None else f"{candidate.accept.replace('_', ' ')} {candidate.threshold:g}"
    )


def _show(picked: "Picked", dataset: str) -> None:
    from releaserecord.render import digits

    choice, target, unit = picked.choice, picked.target, picked.evaluation.costs.unit
    rows = [
        [
            "chosen" if item is choice.chosen else "best F1" if item is choice.by_f1 else "",
            _rule(item),
            f"{digits.percent(item.coverage, item.eligible)} ({item.answered:,})",
            "undefined"
            if item.risk is None
            else f"{digits.percent(item.risk, item.answered)} ({item.wrong + item.unlabelled:,})",
            digits.percent(item.bound, rounding=digits.UP, limit=target) if target else digits.percent(item.f1),
            digits.amount(item.cost),
            "–" if item.reviewers_needed is None else f"{item.reviewers_needed:,}",
        ]
        for item in choice.candidates
    ]
    name = "Cutoff" if picked.is_cutoff else "Threshold"
    output.table(
        ("", name, "Coverage", "Risk", "Certified" if target else "F1", f"Cost, {unit}", "Reviewers"), rows, left=2
    )
    output.line()
    notes = ["Unlabelled answers count as wrong."] + ["One row was drawn from each group."] * picked.grouped
    if (chosen := choice.chosen) is None:
        more = f"At the same rates, about {choice.rows_needed or 0:,} labelled development rows would certify one."
        no_use = "No candidate's observed risk is below it, so more rows would not help."
        output.paragraphs(
            [
                *notes,
                f"No threshold is certified at {digits.share(target or 0)}. {more if choice.rows_needed else no_use}",
            ]
        )
        return
    if target:
        notes.append(f"With 95% confidence, the chosen threshold's risk is at most {digits.share(target)}.")
    elif choice.by_f1:
        notes.append(
            f"The chosen {name.lower()} costs {digits.amount(chosen.cost)} {unit} a request on these rows, "
            "with no guarantee "
            f"for others. F1 would have picked {_rule(choice.by_f1)}, which costs {digits.amount(choice.by_f1.cost)}."
        )
    if chosen.threshold is None:
        output.paragraphs(
            [*notes, "No threshold is needed. Write `abstention: never`, or the `rule` by which it abstains."]
        )
        return
    output.paragraphs([*notes, f"Paste this into the evaluation `{picked.name}`, then check it on the held-out set:"])
    signal = json.dumps(picked.evaluation.policy.signal or "score", ensure_ascii=False)
    lines = ["abstention:", f"  signal: {signal}", f"  threshold: {chosen.threshold!r}", f"  accept: {chosen.accept}"]
    output.line()
    for text in (["cutoff:", f"  at_least: {chosen.threshold!r}"] if picked.is_cutoff else lines) + [
        f"  chosen_on: {json.dumps(dataset)}"
    ]:
        output.line(f"    {text}")
