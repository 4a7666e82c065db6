"""Charging a session's calls to its owner, and keeping back those that the owner may not make.

The engine plans as if there were no cap. If a call that it started does not fit, the change is cut
just before that call and the engine is told why, so a log mentions a cap only once it is reached.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.utils import timezone

from moderator.accounts import caps
from moderator.accounts.caps import Amount
from moderator.accounts.endpoints import barred_model, is_built_in
from moderator.accounts.models import Charge, User
from moderator.sessions.models import Membership
from moot.catalog import ENGINE
from moot.core.calls import CallEnded, CallRepeated
from moot.core.cues import Call
from moot.core.engine import Change
from moot.core.log import SYSTEM, Event, Record
from moot.core.models import Profile
from moot.core.probes import ProbeStarted
from moot.core.state import State, Turn
from moot.core.turns import TurnStarted
from moot.features.budget import CallsAllowed, CallsBarred, barred

Prices = Mapping[str, Profile]


class _Owner(NamedTuple):
    pk: int
    limited: bool


def metered(session_id: UUID, before: State | None, change: Change, *, again: bool) -> Change:
    """The change, less any call that may not start. `again` retries what was kept back earlier.

    With no `before` the session is new, and whatever its log has spent was spent elsewhere.
    """
    events = [record.event for record in change.records] if before else []
    ended = [event for event in events if isinstance(event, CallEnded)]
    tried, now = change, timezone.now()
    if barred(change.state) and (again or ended):
        tried += ENGINE.record(change.state, [CallsAllowed()], actor=SYSTEM, now=now)
    state, starts = tried.state, _starts(tried)
    if not (ended or starts):
        return tried

    spent = _cost(state, ended, state.profiles)
    found = _charge(session_id, spent, _most(_in_flight(state), state.profiles))
    if not found or not (found.limited or any(is_built_in(t.call.model) for _, t in starts)):
        return tried

    # The owner's sessions take turns from here to the commit, in whichever process they are.
    owner = User.objects.select_for_update(no_key=True).get(pk=found.pk)
    listed = caps.listed_prices(state.profiles)
    prices = {**state.profiles, **listed}
    true = _cost(state, ended, prices)
    correction = Amount(0, true.usd - spent.usd, true.unpriced_tokens - spent.unpriced_tokens)
    new = {turn.id for _, turn in starts}
    total = caps.committed(owner, less_held_by=session_id) + correction
    total += _most([turn for turn in _in_flight(state) if turn.id not in new], prices)
    for record, turn in starts:
        total += _most([turn], prices)
        if reason := _obstacle(owner, turn.call, total, listed):
            no_further = record is starts[0][0] and barred(change.state) == reason
            tried = change if no_further else _cut(before, tried, record, reason, now)
            break
    _charge(session_id, correction, _most(_in_flight(tried.state), prices))
    return tried


def _obstacle(owner: User, call: Call, total: Amount, listed: Prices) -> str | None:
    name = owner.username
    if not owner.is_active:
        return f"This session is charged to {name}, who is deactivated. To go on, fork it."
    if problem := barred_model(owner, call.model):
        return problem
    if owner.cap_usd is not None and owner.cap_tokens is None and call.model not in listed:
        return (
            f"Moot has no price for {call.model}, so it cannot keep {name}’s monthly cap in "
            "dollars. Change the model, or ask an administrator for a cap in tokens too."
        )
    if cap := caps.passed(owner, total):
        return (
            f"The next call could take {name} past their monthly cap of {cap}, since each call "
            "sets aside the most that it could use. Resume when an administrator has raised the "
            "cap, or next month."
        )
    return None


def _cut(before: State | None, change: Change, at: Record, reason: str, now: datetime) -> Change:
    kept = [record for record in change.records if record.seq < at.seq]
    cut = Change(ENGINE.fold(kept, before), kept, change.blobs)
    return cut + ENGINE.record(cut.state, [CallsBarred(reason=reason)], actor=SYSTEM, now=now)


def _starts(change: Change) -> list[tuple[Record, Turn]]:
    """The calls that the change leaves to be made, in order, each with the record that began it."""
    latest = {call: r for r in change.records if (call := _begun_by(r.event))}
    turns = ((record, change.state.call(call)) for call, record in latest.items())
    return sorted((each for each in turns if each[1].calling), key=lambda each: each[0].seq)


def _begun_by(event: Event) -> str | None:
    if isinstance(event, ProbeStarted):
        return event.probe
    return event.turn if isinstance(event, TurnStarted | CallRepeated) else None


def _in_flight(state: State) -> list[Turn]:
    return [turn for turn in state.open_calls if turn.calling]


def _most(turns: Sequence[Turn], prices: Prices) -> Amount:
    total = Amount()
    for call in (turn.call for turn in turns):
        usd = prices[call.model].most_it_costs(call.input_estimate, call.max_tokens, call.searches)
        total += Amount(call.input_estimate + call.max_tokens, usd or 0)
    return total


def _cost(state: State, ended: Sequence[CallEnded], prices: Prices) -> Amount:
    total = Amount()
    for event in ended:
        usd = prices[state.call(event.turn).call.model].cost(event.usage)
        tokens = event.usage.tokens
        total += Amount(tokens, usd or 0, tokens if usd is None else 0)
    return total


def _charge(session_id: UUID, spent: Amount, held: Amount) -> _Owner | None:
    """One statement, which is all that an owner with no cap pays for on each turn."""
    session = Charge._meta.get_field("session").get_db_prep_value(session_id, connection)
    month = connection.ops.adapt_datefield_value(caps.this_month())
    with connection.cursor() as cursor:
        amounts = [spent.tokens, spent.usd, spent.unpriced_tokens, held.tokens, held.usd]
        cursor.execute(_statement(), [month, *amounts, session])
        rows = cursor.fetchall()
    return _Owner(*rows[0]) if rows else None


@cache
def _statement() -> str:
    charges, members, users = (model._meta.db_table for model in (Charge, Membership, User))
    return f"""
        INSERT INTO {charges}
            (user_id, session, month, tokens, usd, unpriced_tokens, held_tokens, held_usd)
        SELECT user_id, session_id, %s, %s, %s, %s, %s, %s FROM {members}
        WHERE session_id = %s AND role = 'owner'
        ON CONFLICT (month, user_id, session) DO UPDATE SET
            tokens = {charges}.tokens + excluded.tokens, usd = {charges}.usd + excluded.usd,
            unpriced_tokens = {charges}.unpriced_tokens + excluded.unpriced_tokens,
            held_tokens = excluded.held_tokens, held_usd = excluded.held_usd
        RETURNING user_id, (
            SELECT cap_usd IS NOT NULL OR cap_tokens IS NOT NULL OR NOT is_active
            FROM {users} WHERE {users}.id = {charges}.user_id
        )"""
