"""A population's results: on the page, in the session object and in the exports."""

from collections.abc import Iterator
from typing import Any

from moot.core.feature import Download, Feature
from moot.core.state import State
from moot.core.transcript import Row
from moot.features.conclusion import standing_conclusion
from moot.formats.population import exports, findings
from moot.formats.population.people import Society
from moot.formats.population.tally import Ranking
from moot.formats.population.timeline import Timeline, last_day
from moot.formats.population.view import View

_FOLDER = "formats/population"


def _standings(society: Society, ranking: Ranking) -> Iterator[dict[str, Any]]:
    for variant in [*ranking.order, *ranking.unranked]:
        count, gap = ranking.counts[variant], ranking.gaps.get(variant)
        yield {
            "variant": society.names[variant],
            "uptake": count.uptake,
            "bought": count.bought,
            "failed": count.failed,
            "revenue": round(count.revenue, 2),
            "behind": gap and {"by": gap.size, "margin": gap.margin, "clear": gap.clear},
        }


class Results(Feature):
    templates = {
        "head": f"{_FOLDER}/head.html",
        "stage": f"{_FOLDER}/stage.html",
        "panel": f"{_FOLDER}/panel.html",
        "welcome": f"{_FOLDER}/progress.html",
        "notice": f"{_FOLDER}/notice.html",
        "export": "history/downloads.html",
        "card:conclusion": f"{_FOLDER}/conclusion.html",
        "card:cost": f"{_FOLDER}/cost.html",
        "footer:cost": f"{_FOLDER}/cost_footer.html",
        "dialog:step-in": f"{_FOLDER}/step_in.html",
        "dialog:personas": f"{_FOLDER}/personas.html",
        "dialog:persona": f"{_FOLDER}/persona.html",
        "dialog:spread": f"{_FOLDER}/spread.html",
    }

    def rows(self, state: State) -> list[Row]:
        society, rows = state.get(Society), []
        for seq, result in state.get(Timeline).endings:
            text, stands = findings.in_brief(society, result), state.stands(seq)
            changed = seq if stands else state.rolled_back[-1].stop
            subject = {"text": text, "stands": stands}
            rows.append(
                Row(f"day{seq}", seq, changed, f"{_FOLDER}/day.html", subject, text * stands)
            )
        return rows

    def view(self, state: State) -> dict[str, Any]:
        return {"study": View(state), "stage_name": "results", "probes_name": "the personas"}

    def describe(self, state: State) -> dict[str, Any]:
        society, result = state.get(Society), state.get(Timeline).result
        segments = result.segments if result else {}
        return {
            "population": {
                "size": society.design.size,
                "seed": society.seed,
                "day": result.day if result else 0,
                "days": last_day(state),
                "failed": result.failed if result else 0,
                "ranking": list(_standings(society, result.whole)) if result else [],
                "segments": {name: list(_standings(society, r)) for name, r in segments.items()},
                "remarks": list(society.remarks),
            }
        }

    def downloads(self, state: State) -> list[Download]:
        return exports.tables(state)

    def markdown(self, state: State) -> str:
        """A conclusion has the caveats, so they are here only until there is one."""
        result = None if standing_conclusion(state) else state.get(Timeline).result
        caveats = findings.caveats(state, result) if result else ()
        return "\n\n".join(["## Figures", findings.figures(state), *caveats])
