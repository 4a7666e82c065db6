"""Putting a turn to its model."""

from contextlib import closing
from dataclasses import dataclass, field, replace

from moot.core.calls import Ask, Fault, Report
from moot.core.models import Usage
from moot.core.prompts import Request, request_for
from moot.core.tool_words import read_call
from moot.core.tooling import Search
from moot.core.words import storable
from moot.providers.base import Arguments, End, Pieces, ProviderError, Thought, Words
from moot.providers.images import data_url
from moot.providers.thinking import ThinkSplitter
from moot.runners.context import Context, Delta, Patience
from moot.runners.relay import Relay

_CHARACTERS_A_TOKEN = 8  # well above any tokenizer's average
_PROBE_SECONDS = 180  # The conclusion waits for the last probes.


@dataclass
class _Reply:
    splitter: ThinkSplitter = field(default_factory=ThinkSplitter)
    end: End | None = None
    began: bool = False

    def read(self, pieces: Pieces, request: Request, relay: Relay, patience: Patience) -> None:
        allowance = request.call.max_tokens * _CHARACTERS_A_TOKEN
        writing = False
        for piece in pieces:
            self.began, shown = True, ""
            match piece:
                case End():
                    self.end = piece
                    continue
                case Thought():
                    self.splitter.add_thought(storable(piece.text))
                    writing = False
                case Arguments():
                    writing = False  # A provider may hold back a long argument until it is whole.
                case Words():
                    shown = self.splitter.feed(storable(piece.text))
                    writing = (writing or bool(shown)) and not self.splitter.inside
            relay.heard(shown, patience.writing if writing else patience.thinking)
            # A server that ignores the limit must not run through the budget. One huge piece
            # is a server that does not stream, and is already paid for.
            allowance -= min(len(piece.text), 4 * _CHARACTERS_A_TOKEN)
            if allowance < 0:
                self.end = End(cut_off=True)
                return


def ask(step: Ask, context: Context) -> Report:
    if step.cancelled:
        return Report(turn=step.turn, attempt=step.attempt, usage=Usage())
    turn = context.state.call(step.turn)
    probing, patience = turn.id in context.state.probes, context.patience
    if probing and not turn.cue.sealed:  # A sealed one is a seat's answer, and gets a turn's time.
        patience = replace(patience, thinking=min(patience.thinking, _PROBE_SECONDS))
    request = request_for(context.state, turn)
    reply, fault, billed = _Reply(), None, True

    def send(offset: int, text: str) -> None:
        if not probing:
            context.publish(Delta(step.turn, step.attempt, offset, text, turn.started))

    with Relay(send, context.hangup, patience.thinking) as relay:
        try:
            provider = context.directory.provider(request.call.model)
            images = (data_url(context.blobs.get(digest)) for digest in request.images)
            request = replace(request, images=tuple(images))
            with closing(provider.stream(request, context.hangup)) as pieces:
                reply.read(pieces, request, relay, patience)
        except ProviderError as error:
            fault, billed = error.fault, error.billed or reply.began

    if relay.stalled_for is not None:
        silence = f"nothing came for {relay.stalled_for:g} seconds"
        fault = None if reply.end else Fault(message=f"The stream stalled: {silence}.")
    elif fault is None and reply.end is None:
        fault = Fault(message="The stream was dropped before the reply was complete.")
    end = reply.end or End(usage=None if billed else Usage())
    text, calls = reply.splitter.text, end.calls
    if request.call.tooling and not request.native:
        text, call = read_call(text, request.call.tooling.mark)
        calls = (call,) if call else ()
    return Report(
        turn=step.turn,
        attempt=step.attempt,
        text=text,
        thinking=reply.splitter.thinking,
        cut_off=end.cut_off,
        usage=end.usage,
        fault=fault and fault.model_copy(update={"message": storable(fault.message)}),
        calls=calls,
        echo=end.echo,
        searches=tuple(map(_storable, end.searches)),
    )


def _storable(search: Search) -> Search:
    links = tuple(storable(link) for link in search.links if link)
    return Search(query=storable(search.query), links=links, error=storable(search.error))
