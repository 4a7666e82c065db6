"""The figures in words, for the analysts, the conclusion and the exports."""

from collections.abc import Iterator, Mapping, Sequence

from moot.blocks.verdict import proposal
from moot.core.state import State
from moot.core.words import counted, listed
from moot.features.decisions import DecisionOpened
from moot.formats.population.design import ANALYST, SCEPTIC, Design
from moot.formats.population.diaries import Reason
from moot.formats.population.people import Society
from moot.formats.population.tally import FEWEST, Count, Gap, Ranking, Result
from moot.formats.population.timeline import Timeline, last_day

NO_FORECAST = (
    "This ranks the variants, and is no forecast. The personas are a model’s guesses, "
    "so the percentages say nothing of real sales."
)
_HEADINGS = {"answer": "Ranks first", "summary": "Ranking", "dissent": "Dissent"}


def figure(design: Design, count: Count) -> str:
    """The one that ranks it."""
    if not count.known:
        return "no answers"
    value = count.score(design.rank_by)
    return design.money(value) if design.rank_by == "revenue" else f"{value:.1%}"


def _with_uptake(design: Design, count: Count) -> str:
    both = count.known and design.rank_by == "revenue"
    return figure(design, count) + (f" a persona, {count.uptake:.1%}" if both else "")


def _of_each(society: Society, ranking: Ranking) -> str:
    counts = zip(society.names, ranking.counts, strict=True)
    return "; ".join(f"{name} {_with_uptake(society.design, count)}" for name, count in counts)


def behind(design: Design, gap: Gap) -> str:
    """Such as “4.2 ± 1.9 points behind”."""
    sizes = [gap.size] if gap.margin is None else [gap.size, gap.margin]
    if design.rank_by == "revenue":
        return f"{' ± '.join(f'{size:,.2f}' for size in sizes)} a persona behind"
    return f"{' ± '.join(f'{100 * size:.1f}' for size in sizes)} points behind"


def doubt(gap: Gap) -> str:
    if gap.margin is None:
        return "too few personas to tell"
    if not gap.beyond_chance:
        return "too close to call"
    return "a clear gap" if gap.clear else "the failed personas could close the gap"


def headline(society: Society, ranking: Ranking) -> str:
    names = society.names
    if ranking.winner is not None:
        return f"{names[ranking.winner]} ranks first by {society.design.rank_by}."
    if unheard := [names[n] for n in ranking.unranked]:
        return f"No ranking: no persona answered for {listed(unheard, 'or')}."
    if not any(count.bought for count in ranking.counts):
        return "No ranking: nobody has bought any variant."
    close = [ranking.order[0], *(n for n, gap in ranking.gaps.items() if not gap.clear)]
    return f"No clear leader between {listed([names[n] for n in close])}."


def standings(society: Society, ranking: Ranking) -> Iterator[str]:
    for rank, variant in enumerate(ranking.order, 1):
        count, gap = ranking.counts[variant], ranking.gaps.get(variant)
        line = f"{rank}. {society.names[variant]}: {_with_uptake(society.design, count)}"
        line += f" ({count.bought:,} of {count.counted:,} bought)"
        yield f"{line}. {behind(society.design, gap)}: {doubt(gap)}." if gap else f"{line}."


def in_brief(society: Society, result: Result) -> str:
    failed = f" Without an answer: {result.failed:,}." * bool(result.failed)
    return f"After day {result.day}: {_of_each(society, result.whole)}.{failed}"


def dissenters(society: Society, result: Result) -> Iterator[str]:
    """The segments that put another variant ahead of the one that leads overall."""
    for name, ranking in result.segments.items():
        gap = ranking.gaps.get(result.whole.order[0]) if result.whole.order else None
        if gap and gap.size > 0:
            theirs, ours = society.names[ranking.order[0]], society.names[gap.variant]
            how_far = f"{ours} is {behind(society.design, gap)}: {doubt(gap)}"
            yield f"- In {name}, {theirs} leads. {how_far}."


def caveats(state: State, result: Result) -> Iterator[str]:
    society, timeline = state.get(Society), state.get(Timeline)
    yield NO_FORECAST
    counts = zip(society.names, result.whole.counts, strict=True)
    if failed := [f"{count.failed:,} in {name}" for name, count in counts if count.failed]:
        yield f"Personas without an answer are left out of the figures: {', '.join(failed)}."
    if result.lapses:
        yield f"Answers missed on earlier days, by personas who answered later: {result.lapses:,}."
    if len(society.people) < FEWEST:
        yield f"With fewer than {FEWEST} personas, no gap can be told from chance."
    if result.day < society.design.days and (state.closed or result.day == last_day(state)):
        yield f"It was stopped after day {result.day} of {society.design.days}."
    alone = {news.variant for day in timeline.days[-1:] for _, news in day.news}
    if names := [name for variant, name in enumerate(society.names) if variant in alone]:
        yield f"The variants were not treated alike: the moderator stepped in for {listed(names)}."


def _commonest(reasons: Mapping[Reason, int]) -> str:
    return ", ".join(f"{reason} {count}" for reason, count in list(reasons.items())[:3]) or "none"


def by_segment(society: Society, result: Result) -> Iterator[str]:
    for segment, ranking in result.segments.items():
        size = counted(len(society.segments[segment]), "persona")
        yield f"- {segment} ({size}): {_of_each(society, ranking)}"


def by_word_of_mouth(society: Society, result: Result) -> Iterator[str]:
    for name, spread in zip(society.names, result.spreads, strict=True):
        yield (
            f"- {name}: {spread.praising:,} praise it and {spread.warning:,} warn against it. "
            f"Buyers who first heard from a neighbour: {spread.through_talk:,}. Reasons to "
            f"buy: {_commonest(spread.for_it)}. Reasons not to: {_commonest(spread.against)}."
        )


def figures(state: State) -> str:
    society, timeline = state.get(Society), state.get(Timeline)
    if not (result := timeline.result):
        return "No day was completed, so there are no figures."
    days = counted(result.day, "day")
    blocks: list[Sequence[str]] = [
        [f"{len(society.people):,} simulated personas met each variant, for {days}."],
        [headline(society, result.whole), "", *standings(society, result.whole)],
        ["By segment:", "", *by_segment(society, result)],
        ["Word of mouth and reasons:", "", *by_word_of_mouth(society, result)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def conclusion(state: State, said: Mapping[str, str]) -> DecisionOpened:
    """Code gives the ranking. `said` has what each analyst made of it, which cannot change it."""
    society, result = state.get(Society), state.get(Timeline).result
    if not result:
        texts = {"answer": None, "summary": figures(state), "dissent": None}
        return proposal(state, texts, caveats=[NO_FORECAST], headings=_HEADINGS)
    ranking = result.whole
    words = {name: f"**{name}:** {text}" for name, text in said.items()}
    summary = [headline(society, ranking), "\n".join(standings(society, ranking))]
    dissent = ["\n".join(dissenters(society, result)), words.get(SCEPTIC)]
    texts = {
        "answer": None if ranking.winner is None else society.names[ranking.winner],
        "summary": "\n\n".join(filter(None, [*summary, words.get(ANALYST)])),
        "dissent": "\n\n".join(filter(None, dissent)) or None,
    }
    return proposal(state, texts, caveats=caveats(state, result), headings=_HEADINGS)
