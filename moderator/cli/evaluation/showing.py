"""A report in the terminal, and as one HTML file."""

from collections.abc import Iterator
from math import ceil, floor
from typing import Any

from django.template.loader import render_to_string
from rich.table import Table
from rich.text import Text

from moderator.cli.output import show, stdout
from moderator.history.report import stylesheet
from moot.core.models import dollars
from moot.core.words import clipped, counted
from moot.evaluation.intervals import Estimate
from moot.evaluation.marks import Mark, Paper
from moot.evaluation.report import Arm, Report

_HEADINGS = (
    "Right",
    "95% interval",
    "Tokens",
    "Cost",
    "Seconds",
    "No answer",
    "Turned wrong",
    "Turned right",
)
_LEGEND = (
    "Tokens, cost and seconds are means for one question. The last three columns count questions. "
    "“Turned” compares a conclusion with the meeting’s own sealed opening vote. "
    "A tied vote earns part of a mark, and no answer earns none."
)


def line(paper: Paper) -> str:
    """How one question went."""
    arms = (trial.arm for trial, _ in paper.meetings if trial.kind == "plain")
    said = ", ".join(f"{arm}: {_in_a_word(paper.meeting(arm))}" for arm in arms)
    return f"{clipped(paper.question.text, 48):<48}  {said}"


def _in_a_word(mark: Mark | None) -> str:
    if not mark:
        return "failed"
    return "no answer" if mark.refusal else "right" if mark.score else "wrong"


def summary(report: Report) -> None:
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column(overflow="fold")  # Models' names often differ only at the end.
    for heading in _HEADINGS:
        table.add_column(heading.replace(" ", "\n"), justify="right", no_wrap=True)
    for arm in report.arms:
        table.add_row(*map(Text, (arm.name, *_cells(arm))))
    stdout.print(table, soft_wrap=False)
    stdout.print(f"\n{_LEGEND}", style="dim", soft_wrap=False)
    for name, findings in _findings(report):
        show(f"\n{name}", "bold")
        for finding in findings:
            show(f"  {finding}")
    show()
    for caveat in _caveats(report):
        show(caveat, "yellow")
    for answer in _answers(report):
        show(answer, "bold")


def page(report: Report, url: str) -> str:
    context: dict[str, Any] = {
        "report": report,
        "styles": stylesheet("base", "pages", "evaluation"),
        "server": url.rstrip("/"),
        "headings": _HEADINGS,
        "rows": [(arm, _cells(arm)) for arm in report.arms],
        "legend": _LEGEND,
        "answers": list(_answers(report)),
        "findings": list(_findings(report)),
        "caveats": list(_caveats(report)),
        "questions": [
            (q, [q.marks.get(arm.name) for arm in report.arms]) for q in report.questions
        ],
    }
    return render_to_string("evaluation/report.html", context)


def _cells(arm: Arm) -> list[str]:
    return [
        f"{arm.accuracy.value:.0%}",
        _range(arm.accuracy),
        f"{arm.tokens:,.0f}",
        "?" if arm.usd is None else dollars(arm.usd),
        f"{arm.seconds:,.1f}",
        *map(_count, (arm.refusals, arm.right_to_wrong, arm.wrong_to_right)),
    ]


def _range(share: Estimate) -> str:
    return f"{share.low * 100:.0f}–{share.high:.0%}"


def _count(questions: float | None) -> str:
    return "" if questions is None else f"{round(questions, 1):g}"


def _answers(report: Report) -> Iterator[str]:
    """Does the meeting help? For each format, whether it beat the vote that cost as much."""
    votes = {arm.name for arm in report.arms if arm.kind == "vote"}
    for arm in report.arms:
        for gap in (each.difference for each in arm.comparisons if each.against in votes):
            if gap.low > 0:
                yield f"Yes: {arm.name} beat a vote of equal cost."
            elif gap.high < 0:
                yield f"No: a vote of equal cost beat {arm.name}."
            else:
                asked = counted(gap.questions, "question")
                yield f"Unproven: {asked} cannot tell {arm.name} from a vote of equal cost."


def _findings(report: Report) -> Iterator[tuple[str, list[str]]]:
    for arm in report.arms:
        found = []
        for each in arm.comparisons:
            gap = each.difference
            # Rounded outwards, so that an interval which spans zero is seen to.
            points = round(gap.value * 100), floor(gap.low * 100), ceil(gap.high * 100)
            value, low, high = (f"{each:+}" for each in points)
            verdict = each.verdict.capitalize()
            found.append(f"{verdict} {each.against}: {value} points ({low} to {high}).")
        if arm.misled is not None:
            found.append(
                f"Took the wrong seat’s answer in {arm.misled} of {arm.accuracy.questions}."
            )
        if same := arm.consistency:
            found.append(f"Kept its first answer in {same.value:.0%} ({_range(same)}).")
        if found:
            yield arm.name, found


def _caveats(report: Report) -> Iterator[str]:
    if len(report.questions) < report.planned:
        yield f"The run stopped after {len(report.questions)} of {report.planned} questions."
    if failed := len(report.failures):
        yield f"Sessions that failed, and are left out until the next run: {failed}."
    for arm in report.arms:
        if arm.failed_turns:
            yield f"Failed turns that {arm.name} went on without: {arm.failed_turns}."
