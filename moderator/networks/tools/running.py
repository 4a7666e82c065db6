"""One call of a network's tool, as the member that its seat acts as."""

import json
import secrets

from django.db import transaction
from django.http import Http404

from moderator.networks.calling import call
from moderator.networks.catalog import action_named
from moderator.networks.describe import member_object
from moderator.networks.joining import enrol
from moderator.networks.models import Group, Member
from moderator.networks.plugin import Answer, Paged
from moderator.networks.rights import require
from moderator.networks.tools.listing import ABOUT
from moderator.networks.tools.models import Delegate, Grant
from moderator.sessions.models import Session
from moot.core.errors import Forbidden, Refusal
from moot.features.tools.room import longest_start
from moot.features.tools.running import RunTool, ToolReport


def run(session: Session, seat: str, step: RunTool) -> ToolReport:
    """A refusal can hold a member's name, so it is a failure, which its model reads as quoted."""
    grants = Grant.objects.filter(session=session, name=step.tool.server or "")
    if not (grant := grants.select_related("group__network").first()):
        return step.report("refused", "It was not run: this session no longer has that network.")
    try:
        return step.report("done", _json(_answer(_member(session, seat, grant.group), step)))
    except Refusal as refusal:
        details = refusal.details()
        return step.report("failed", f"{refusal}\n{_json(details)}" if details else str(refusal))
    except Http404 as error:
        return step.report("failed", str(error))


def _answer(member: Member, step: RunTool) -> Answer:
    name, given = step.tool.remote_name or "", step.use.arguments
    if name == ABOUT:
        require(member, writes=False)
        spec = member.network.spec
        return {"topic": spec.topic, "rules": spec.rules, "you": member_object(member)}
    action = action_named(member.network, name)
    if action.writes and not step.use.decision:  # The log's word for it may be old, or imported.
        raise Forbidden("It needs approval. The moderator must save this session’s tools again.")
    answer = call(member, name, given, key=step.use.id)
    # A page that was cut short would lose its `next`.
    while not action.writes and issubclass(action.input, Paged) and not _fits(answer, step.room):
        if (shown := len(answer.get("items", ()))) < 2:
            break
        shorter = call(member, name, given | {"limit": shown // 2})
        if len(shorter.get("items", ())) >= shown:
            break
        answer = shorter
    return answer


def _fits(answer: Answer, tokens: int) -> bool:
    return longest_start(text := _json(answer), tokens) == text


def _json(answer: Answer) -> str:
    return json.dumps(answer, ensure_ascii=False, default=str)


def _member(session: Session, seat: str, group: Group) -> Member:
    """It joins at its first call."""
    own = Member.objects.filter(
        delegate__session=session, delegate__seat=seat, delegate__group=group
    ).select_related("network", "group")
    if member := own.first():
        return member
    with transaction.atomic():
        Session.objects.select_for_update().get(pk=session.pk)  # before the network's lock
        if not (member := own.first()):
            plain = "".join(each for each in seat if each.isprintable() and each != "/")
            name = f"{plain[:26].strip()} (seat {secrets.token_hex(3)})".strip()
            member = enrol(group, name, Member.Kind.SEAT)
            Delegate.objects.create(session=session, seat=seat, group=group, member=member)
    return member
