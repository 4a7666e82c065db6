"""Drafting a reply and testing it, until it reaches the threshold or the drafts run out."""

from dataclasses import dataclass, replace

from moot.blocks.footing import Footing, Said, answers_to_the_moderator, in_full, said_on, stage_on
from moot.blocks.forms import Form, Line
from moot.blocks.picks import entry
from moot.blocks.stages import Task, prefaced
from moot.core.feature import Move
from moot.core.prompts import quoted
from moot.core.state import State
from moot.features.conclusion import CONCLUSION
from moot.features.decisions import decisions
from moot.features.dial import DIAL
from moot.formats.metamind.asking import last_word_to, share_in, share_line
from moot.formats.metamind.hypotheses import Ranking, ranking
from moot.formats.metamind.spec import TESTER, WRITER, Settings

_WRITE = """\
Write the reply that the moderator will send to the sender, in the moderator's own voice, and \
about as long and as formal as suits the message. Meet what the sender may be feeling without \
telling them what they feel, and deal with what they said. Serve what the moderator wants: being \
considerate is not giving in. Invent no fact, excuse or promise. Where one is needed, leave a gap \
in [square brackets]."""
_TEST = """\
Test this draft by reading it as the sender would. Do not rewrite it. Be exacting: 0.5 is \
passable, and 0.9 is ready to send unchanged. Flattery and giving in are not empathy, and an \
invented fact or a missed aim of the moderator's counts against coherence."""

_REPLY = Form((Line("Reply", "only the words to send"),))
_MARKS = Form(
    (
        Line("Reaction", "how the sender would take it, in a sentence"),
        Line("Fix", "the one change that would help most"),
        share_line("Empathy", "how well it meets the sender's state of mind"),
        share_line("Coherence", "how well it fits the message, the facts and the aim"),
    )
)


@dataclass(frozen=True)
class DraftReply:
    number: int
    text: str
    said: Said
    test: Said | None = None
    reaction: str | None = None
    fix: str | None = None
    empathy: float | None = None
    coherence: float | None = None
    score: float | None = None
    reached: bool = False


def draft_replies(state: State) -> list[DraftReply]:
    """Those for the hypothesis that is selected, since the moderator last spoke."""
    found, made = ranking(state), list[DraftReply]()
    while _another_due(state, made):
        number = len(made) + 1
        if not (drafts := said_on(state, f"Draft {number}", _footing(state, found, made))):
            break
        made.append(_tested(state, DraftReply(number, _reply_in(drafts[0]), drafts[0])))
    return made


def best(made: list[DraftReply]) -> DraftReply | None:
    """A later draft is not always a better one."""
    return max(made, key=lambda a: (a.score is not None, a.score or 0, a.number), default=None)


def replying(state: State) -> Move | None:
    made, found = draft_replies(state), ranking(state)
    for number in range(1, len(made) + 1):
        earlier, draft = made[: number - 1], made[number - 1]
        if move := _drafting(state, found, earlier) or _testing(state, found, draft):
            return move
    return _drafting(state, found, made) if _another_due(state, made) else None


def _another_due(state: State, made: list[DraftReply]) -> bool:
    """A draft that nobody tested leaves nothing to improve on."""
    failed = not made or (made[-1].test is not None and not made[-1].reached)
    return failed and len(made) < state.get(Settings).drafts


def _footing(state: State, found: Ranking, earlier: list[DraftReply]) -> Footing:
    selected = [found.selected.id] if found.selected else []
    checked = [found.check.end.id] if found.check else []
    tests = (each.test.end.id for each in earlier if each.test)
    return (*selected, *checked, *last_word_to(state, WRITER), *tests)


def _drafting(state: State, found: Ranking, earlier: list[DraftReply]) -> Move | None:
    def task(_: str) -> Task:
        text = "\n\n".join([*_supposing(found), *_to_improve(state, earlier), _WRITE])
        reads = answers_to_the_moderator(state)
        # The dial is about arguing, and would have a reply attack the person that it is for.
        return Task(prefaced(state, text), _REPLY, reads=reads, ignores=(DIAL,))

    title, footing = f"Draft {len(earlier) + 1}", _footing(state, found, earlier)
    return stage_on(state, title, "draft", task, footing, seats=[WRITER])


def _to_improve(state: State, earlier: list[DraftReply]) -> list[str]:
    if earlier and (test := earlier[-1].test):
        draft = quoted("Your last draft", earlier[-1].text)
        return [draft, quoted("It fell short in a test", test.text), "Write a better one."]
    spoke = last_word_to(state, WRITER)
    drafts = [t for t in state.turns.values() if t.cue.kind == "draft" and t.status == "done"]
    drafts = [turn for turn in drafts if turn.scheduled]
    if not spoke or not drafts or spoke[0] in drafts[-1].cue.items:
        return []
    shown = [d for d in decisions(state, CONCLUSION) if d.opened > drafts[-1].started]
    kept = [d.content.get("answer") for d in shown if state.stands(d.opened)]
    latest = (kept and kept[-1]) or _reply_in(in_full(state, drafts[-1]))
    return [quoted("The reply as it stood when the moderator spoke", latest)]


def _testing(state: State, found: Ranking, draft: DraftReply) -> Move | None:
    """The tester sees no earlier draft or score, so it cannot reward mere effort."""
    text = "\n\n".join([*_supposing(found), quoted("The draft reply", draft.text), _TEST])
    task = Task(text, _MARKS, words=100, reads=answers_to_the_moderator(state))
    title, footing = f"Test {draft.number}", _test_footing(state, draft)
    return stage_on(state, title, "test", lambda _: task, footing, seats=[TESTER])


def _test_footing(state: State, draft: DraftReply) -> Footing:
    return (draft.said.end.id, *last_word_to(state, TESTER))


def _supposing(found: Ranking) -> list[str]:
    if not (selected := found.selected):
        return []
    return [quoted("The working hypothesis about the sender, which may be wrong", selected.wording)]


def _reply_in(said: Said) -> str:
    """A second label is the reply's own text, as in a quoted thread."""
    first, *more = _REPLY.read_all(said.text) or [{}]
    text = "" if more else first.get("Reply", "")
    text = text or said.text.strip().removeprefix("Reply:").strip()
    inner = text[1:-1]
    in_quotes = text[:1] + text[-1:] in ('""', "“”") and not set(inner) & set('"“”')
    return inner if in_quotes else text


def _tested(state: State, draft: DraftReply) -> DraftReply:
    if not (tests := said_on(state, f"Test {draft.number}", _test_footing(state, draft))):
        return draft
    lines, settings = _MARKS.read(tests[0].text), state.get(Settings)
    reaction, fix, *figures = (entry(lines.get(label, "")) for label in _MARKS.labels)
    empathy, coherence = map(share_in, figures)
    score = None
    if empathy is not None and coherence is not None:
        score = settings.reply_score(empathy, coherence)
    return replace(
        draft,
        test=tests[0],
        reaction=reaction or None,
        fix=fix or None,
        empathy=empathy,
        coherence=coherence,
        score=score,
        reached=score is not None and score >= settings.threshold,
    )
