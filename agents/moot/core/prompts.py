"""Storing a prompt, and reading it back exactly as it was sent.

Each prompt is stored as its difference from the seat's previous one, and names
turns instead of copying them, so a log grows in step with the session. How
parts are joined here is therefore part of the stored format.
"""

from dataclasses import dataclass
from typing import Any

from moot.core.drafts import Draft
from moot.core.state import Call, Part, Prompt, Role, State, Turn


@dataclass(frozen=True)
class Message:
    role: Role
    text: str


@dataclass(frozen=True)
class Request:
    """`history` only grows from one turn to the next; `closing` is for this turn alone."""

    call: Call
    system: str
    history: tuple[Message, ...]
    closing: str
    sections: tuple[str, ...] = ()
    pattern: str | None = None
    form: dict[str, Any] | None = None  # a JSON schema for the reply
    images: tuple[str, ...] = ()  # they go with `closing`: digests, which a runner makes data URLs

    @property
    def model_id(self) -> str:
        return self.call.model.partition(":")[2]

    @property
    def messages(self) -> list[Message]:
        """They start and end with the user and always alternate, as some servers insist."""
        messages = list(self.history)
        _append(messages, Message("user", self.closing))
        return messages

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
    if (base := next(own, None)) is None:
        return Prompt(parts=tuple(parts), briefs=draft.briefs)
    keep = 0
    for old, new in zip(parts_of(state, base), parts, strict=False):
        if old != new:
            break
        keep += 1
    return Prompt(base=base.id, keep=keep, parts=tuple(parts[keep:]), briefs=draft.briefs)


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
    closing = "\n\n".join([*turn.prompt.briefs, task])
    cue = turn.cue
    return Request(
        call=turn.call,
        system=system.text,
        history=tuple(history),
        closing=closing,
        sections=cue.sections,
        pattern=cue.pattern,
        form=cue.form,
        images=cue.images[: turn.call.images],
    )


def parts_of(state: State, turn: Turn) -> list[Part]:
    chain = [turn.prompt]
    while (base := chain[-1].base) is not None:
        chain.append(state.turns[base].prompt)
    parts: list[Part] = []
    for prompt in reversed(chain):
        parts[prompt.keep :] = prompt.parts
    return parts


def _text(state: State, part: Part) -> str:
    if part.turn is None:
        return part.text
    text = state.turns[part.turn].text
    return text if part.role == "assistant" else quoted(part.text, text)


def _append(messages: list[Message], message: Message) -> None:
    if not messages or messages[-1].role != message.role:
        messages.append(message)
    elif message.role == "assistant":
        messages += [Message("user", "It is your turn again."), message]
    else:
        messages[-1] = Message(message.role, f"{messages[-1].text}\n\n{message.text}")
