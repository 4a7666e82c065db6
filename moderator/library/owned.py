"""Everything in the library belongs to one person, and to anyone else it does not exist."""

from typing import TypeVar

from django.http import Http404

from moderator.accounts.models import User
from moderator.library.models import Lesson, Policy, Precedent, Preset
from moot.core.errors import Conflict

Item = TypeVar("Item", Lesson, Policy, Precedent, Preset)
Named = TypeVar("Named", Policy, Preset)


def own_or_404(kind: type[Item], user: User, item_id: int | str) -> Item:
    try:
        return kind.objects.get(owner=user, pk=int(item_id))
    except (kind.DoesNotExist, ValueError):
        raise Http404(f"There is no such {kind.__name__.lower()}.") from None


def by_name(kind: type[Named], user: User) -> list[Named]:
    return sorted(kind.objects.filter(owner=user), key=lambda item: item.name.casefold())


def called(kind: type[Named], user: User, name: str) -> Named | None:
    """In any case. The databases would disagree on letters beyond ASCII."""
    named = kind.objects.filter(owner=user).only("name")
    return next((item for item in named if item.name.casefold() == name.casefold()), None)


def require_unused(kind: type[Named], user: User, name: str, but: Named | None = None) -> None:
    if (other := called(kind, user, name)) and other != but:
        raise Conflict(f"You already have a {kind.__name__.lower()} called “{other.name}”.")


def lock(user_id: int) -> None:
    """Before a write that depends on the rest of the library, which two may do at once."""
    User.objects.select_for_update(no_key=True).get(pk=user_id)
