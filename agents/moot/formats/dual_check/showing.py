"""A dual check on the console, in the session object and in the exports."""

from functools import partial
from typing import Any

from moot.core.feature import Download, Feature
from moot.core.state import State
from moot.core.transcript import Row
from moot.features.conclusion import CONCLUSION, standing_conclusion
from moot.features.decisions import decisions
from moot.formats.dual_check import findings
from moot.formats.dual_check.answers import TITLES, Tolerance
from moot.formats.dual_check.findings import Findings
from moot.formats.dual_check.ledger import Run, Sweep, TableGiven
from moot.formats.dual_check.question import compared_before, so_far


def _sweep(state: State, sweep: Sweep, later: int) -> Row:
    """`later` is the seq of whatever came next, which ends its list of the latest rows."""
    stands = state.stands(sweep.seq)
    live = stands and not later
    subject = {
        "sweep": sweep,
        "title": TITLES[sweep.step],
        "stands": stands,
        "unsettled": sweep.done - sweep.settled,
        "recent": [findings.line(state, at) for at in reversed(sweep.recent) if live],
    }
    changed = max(sweep.changed, later, 0 if stands else state.rolled_back[-1].stop)
    done = f"{sweep.done:,} done, and {sweep.settled:,} settled" if sweep.done else "to do"
    text = f"Rows: {sweep.rows:,}, {done}." if stands else ""
    return Row(f"sweep{sweep.seq}", sweep.seq, changed, _template("sweep"), subject, text)


def _milestones(sweep: Sweep) -> list[Row]:
    """For the terminal, which prints a row once. A page has the bar."""
    running, rows = sweep.done < sweep.rows, []
    for seq, done in sweep.tenths:
        text = f"{done:,} of {sweep.rows:,} rows." if running else ""
        rows.append(Row(f"done{seq}", seq, 0, _template("milestone"), None, text))
    return rows


def _template(name: str) -> str:
    return f"formats/dual_check/{name}.html"


class Showing(Feature):
    optional = True
    templates = {
        "head": _template("head"),
        "card:conclusion": _template("conclusion"),
        "notice": _template("notice"),
        "progress": _template("progress"),
        "unsettled": _template("unsettled"),
        "export": "history/downloads.html",
        "dialog:rows": _template("rows"),
        "dialog:check": _template("check"),
    }

    def rows(self, state: State) -> list[Row]:
        run = state.get(Run)
        if not run.table:
            return []
        marks = sorted([*(sweep.seq for sweep in run.sweeps), *run.tallies])
        after = dict(zip(marks, [*marks[1:], 0], strict=False))
        rows = [Row("table", 1, 1, _template("table"), run.table, _about(run.table))]
        rows += [_sweep(state, sweep, after[sweep.seq]) for sweep in run.sweeps]
        rows += [row for sweep in run.sweeps for row in _milestones(sweep)]
        for seq in run.tallies:
            shown = not after[seq] and state.stands(seq)
            changed = after[seq] or run.changed
            text = Findings(state).summary if shown else ""
            rows.append(Row(f"tally{seq}", seq, changed, _template("tally"), shown, text))
        return rows

    def view(self, state: State) -> dict[str, Any]:
        if state.get(Run).table:
            return {"checked": Findings(state), "probes_name": "the rows"}
        conclusions = decisions(state, CONCLUSION)
        return {
            "comparisons": {d.id: compared_before(state, d.opened) for d in conclusions},
            "so_far": partial(so_far, state),
        }

    def describe(self, state: State) -> dict[str, Any]:
        table = Findings(state).described if state.get(Run).table else None
        return {"tolerance": float(state.get(Tolerance).most), "table": table}

    def outcome(self, state: State) -> dict[str, Any] | None:
        decision = standing_conclusion(state)
        made = compared_before(state, decision.opened) if decision else None
        return made.outcome if made else None

    def markdown(self, state: State) -> str:
        if not (state.get(Run).table and (found := Findings(state)).disagreed):
            return ""
        return f"## The rows that disagreed\n\n{found.listed(found.disagreed, len(found.lines))}"

    def downloads(self, state: State) -> list[Download]:
        return findings.downloads(state) if state.get(Run).table else []


def _about(table: TableGiven) -> str:
    warnings = (f"Note: {warning}." for warning in table.warnings)
    sent = f"Rows: {len(table.rows):,}. The seats are sent: {', '.join(table.columns)}."
    return "\n\n".join([f"**{table.name or 'The table'}**. {sent}", *warnings])
