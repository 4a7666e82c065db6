"""Storing a prompt, and reading it back exactly as it was sent.

Each prompt is stored as its difference from the seat's previous one, and names
turns instead of copying them, so a log grows in step with the session. How
parts are joined here is therefore part of the stored format.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from moot.core import tool_words
from moot.core.cues import Blanks, Call, Part, Prompt, Role
from moot.core.drafts import Draft
from moot.core.state import State, Turn
from moot.core.tooling import Exchange, Tool, ToolUse


@dataclass(frozen=True)
class Message:
    role: Role
    text: str


class Result(NamedTuple):
    call_id: str
    text: str
    failed: bool


@dataclass(frozen=True)
class Sequel:
    """A reply that called tools, and what the model is told of them."""

    text: str  # with the calls in words
    echo: str
    results: tuple[Result, ...]


@dataclass(frozen=True)
class Request:
    """`history` only grows from one turn to the next; `closing` is for this turn alone."""

    call: Call
    system: str
    history: tuple[Message, ...]
    closing: str
    sections: tuple[str, ...] = ()
    pattern: str | None = None
    blanks: Blanks | None = None
    form: dict[str, Any] | None = None  # a JSON schema for the reply
    images: tuple[str, ...] = ()  # they go with `closing`: digests, which a runner makes data URLs
    tools: tuple[Tool, ...] = ()
    sequels: tuple[Sequel, ...] = ()

    @property
    def model_id(self) -> str:
        return self.call.model.partition(":")[2]

    @property
    def native(self) -> bool:
        """Its tools and its sequels go by the provider's own protocol, and not as messages."""
        return bool(self.call.tooling and not self.call.tooling.in_words)

    @property
    def may_call(self) -> bool:
        return bool(self.call.tooling and self.call.tooling.left)

    @property
    def opening(self) -> list[Message]:
        """The messages up to `closing`."""
        messages = list(self.history)
        _append(messages, Message("user", self.closing))
        return messages

    @property
    def sequel_messages(self) -> list[Message]:
        return [
            message
            for sequel in self.sequels
            for message in (
                Message("assistant", sequel.text),
                Message("user", "\n\n".join(result.text for result in sequel.results)),
            )
        ]

    @property
    def messages(self) -> list[Message]:
        """They start and end with the user and always alternate, as some servers insist."""
        return [*self.opening, *self.sequel_messages]

    @property
    def text(self) -> str:
        """All of it as one text, to paste into a chat product."""
        turns = [
            quoted("You said", m.text) if m.role == "assistant" else m.text for m in self.messages
        ]
        return "\n\n".join([self.system, *turns])


def quoted(label: str, text: str) -> str:
    """A model's words, with every line marked so that none can pass for the moderator's.

    Tags would do as well for a strong model, but small ones copy them into their replies.
    """
    return "\n".join([f"{label}:", *(f"> {line}".rstrip() for line in text.splitlines())])


def store(state: State, draft: Draft) -> Prompt:
    parts = draft.parts
    own = (turn for turn in reversed(list(state.turns.values())) if turn.seat == draft.seat.name)
    if (base := state.probes[draft.like] if draft.like else next(own, None)) is None:
        return Prompt(parts=tuple(parts), briefs=draft.briefs, tools=draft.offered or None)
    keep = 0
    for old, new in zip(parts_of(state, base), parts, strict=False):
        if old != new:
            break
        keep += 1
    changed = draft.offered and draft.offered != _stored_tools(state, base)
    tools = draft.offered if changed else None
    return Prompt(
        base=base.id, keep=keep, parts=tuple(parts[keep:]), briefs=draft.briefs, tools=tools
    )


def tools_of(state: State, turn: Turn) -> tuple[Tool, ...]:
    return _stored_tools(state, turn) if turn.call.tooling else ()


def _stored_tools(state: State, turn: Turn) -> tuple[Tool, ...]:
    while turn.prompt.tools is None and turn.prompt.base:
        turn = state.call(turn.prompt.base)
    return turn.prompt.tools or ()


def heard(state: State, turn: Turn) -> list[Turn]:
    """The turns that its request held, in that order."""
    return [state.turns[part.turn] for part in parts_of(state, turn) if part.turn]


def request_for(state: State, turn: Turn) -> Request:
    system, *parts = parts_of(state, turn)
    history: list[Message] = []
    for part in parts:
        _append(history, Message(part.role, _text(state, part)))
    task, limit = turn.cue.task, f"Use at most {turn.call.words} words."
    if turn.cue.sections or turn.cue.pattern:  # Small models follow a form only if it is last.
        task = limit + ("\n\n" if turn.cue.pattern else " ") + task
    elif not (turn.cue.continues or turn.cue.form):
        task = f"{task} {limit}"
    cue, tools = turn.cue, tools_of(state, turn)
    offer = [tool_words.offer(tools, turn.call.tooling)] if turn.call.tooling else []
    closing = "\n\n".join([*offer, *turn.prompt.briefs, task])
    return Request(
        call=turn.call,
        system=system.text,
        history=tuple(history),
        closing=closing,
        sections=cue.sections,
        pattern=cue.pattern,
        blanks=cue.blanks,
        form=cue.form,
        images=cue.images[: turn.call.images],
        tools=tools,
        sequels=tuple(_sequel(turn, each, task) for each in turn.exchanges if each.answered),
    )


def told_of(use: ToolUse) -> str:
    """What its model reads. Only Moot's own words go unquoted."""
    if use.status in ("done", "failed"):
        verb = "returned" if use.status == "done" else "failed"
        return quoted(f"{use.tool} {verb}", use.output or "Nothing.")
    return use.output


def _sequel(turn: Turn, exchange: Exchange, task: str) -> Sequel:
    if not (tooling := turn.call.tooling):
        raise ValueError("a turn’s offer of tools")
    uses = [use for use in turn.uses if use.id in exchange.uses]
    answered = [each for each in turn.exchanges if each.answered]
    after = [tool_words.NO_MORE] if not tooling.left and exchange is answered[-1] else []
    if tooling.in_words:  # A small model has forgotten its task, and repeats any other advice.
        after.append(task)
    texts = [told_of(use) for use in uses]
    texts[-1] = "\n\n".join([texts[-1], *after])
    said = [exchange.text, *(tool_words.call_line(tooling.mark, use) for use in uses)]
    results = (
        Result(use.call_id or "", text, use.status != "done")
        for use, text in zip(uses, texts, strict=True)
    )
    return Sequel("\n".join(filter(None, said)), exchange.echo, tuple(results))


def parts_of(state: State, turn: Turn) -> list[Part]:
    chain = [turn.prompt]
    while (base := chain[-1].base) is not None:
        chain.append(state.call(base).prompt)
    parts: list[Part] = []
    for prompt in reversed(chain):
        parts[prompt.keep :] = prompt.parts
    return parts


def _text(state: State, part: Part) -> str:
    if part.turn is None:
        return part.text
    turn = state.turns[part.turn]
    if part.role == "assistant":
        return turn.text
    if part not in turn.memo:
        turn.memo[part] = quoted(part.text, turn.text)
    return str(turn.memo[part])


def _append(messages: list[Message], message: Message) -> None:
    if not messages or messages[-1].role != message.role:
        messages.append(message)
    elif message.role == "assistant":
        messages += [Message("user", "It is your turn again."), message]
    else:
        messages[-1] = Message(message.role, f"{messages[-1].text}\n\n{message.text}")
