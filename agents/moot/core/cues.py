"""What the log keeps of asking a seat: the cue for it, its prompt, and the call that sends it."""

from typing import Any, Literal, NamedTuple

from moot.core.models import Effort
from moot.core.tooling import Tool, Tooling
from moot.core.values import Frozen, Tokens

Role = Literal["system", "user", "assistant"]


class Blanks(Frozen):
    """A reply in labelled lines, for a model that keeps to a form only under a JSON schema."""

    labels: tuple[tuple[str, tuple[str, ...]], ...]  # each with its choices, or none for prose
    least: int = 1  # times that the lines repeat. A reply with none is “None”.
    most: int = 1


class Cue(Frozen):
    """A call for one seat to speak, before its prompt is put together."""

    seat: str
    round: int
    kind: str
    task: str

    # Its place in the meeting.
    sealed: bool = False  # sees no peer's turn from its round; a sealed probe is a seat's answer
    aside: bool = False  # housekeeping: no seat reads it, and its feature asks again if need be
    cause: int | None = None  # the seq of the event that it answers, or sums up to
    replaces: str | None = None
    continues: str | None = None
    about: tuple[str, ...] = ()  # the turns that a probe measures
    items: tuple[str, ...] = ()  # what it is to deal with, such as objections

    # What it is sent.
    reads: tuple[str, ...] | None = None  # the only turns that it may see, if it is so limited
    piece: tuple[str, int, int] | None = None  # of a turn too long to be summed up at once
    images: tuple[str, ...] = ()  # digests of PNG or JPEG blobs, for a model that sees
    carries: tuple[int, ...] = ()  # the seqs of the moderator's actions that a probe delivers
    ignores: tuple[str, ...] = ()  # the settings that do not apply to it
    search: bool = False  # it may search the web, if its model can

    # Its reply.
    words: Tokens | None = None  # in place of the seat's own length
    sections: tuple[str, ...] = ()  # headings that it should have, in order
    pattern: str | None = None  # its form, for samplers that can enforce one; ¶ is prose
    blanks: Blanks | None = None  # the same, for servers that can enforce a schema
    form: dict[str, Any] | None = None  # a JSON schema, for a probe that answers in JSON


class Part(NamedTuple):
    """A piece of a prompt: literal text, or a finished turn with `text` as its label."""

    role: Role
    text: str
    turn: str | None = None


class Prompt(Frozen):
    """A request, stored as the first `keep` parts of turn `base`'s and then its own."""

    base: str | None = None
    keep: int = 0
    parts: tuple[Part, ...] = ()
    briefs: tuple[str, ...] = ()
    tools: tuple[Tool, ...] | None = None  # None for the same as `base`'s


class Call(Frozen):
    """How a turn is put to its model. It changes only as the turn uses its tools."""

    model: str
    effort: Effort | None = None
    words: int
    input_estimate: Tokens
    max_tokens: Tokens
    searches: Tokens = 0  # how many web searches it may make
    images: int = 0  # how many of the cue's it is sent
    tooling: Tooling | None = None
    tools_left_out: int = 0  # for want of room
