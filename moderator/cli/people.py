"""The commands that let people in."""

from typing import TYPE_CHECKING, Annotated

import typer

from moderator.cli.startup import LOCAL_URL, origin, ready
from moot.core.errors import Invalid

if TYPE_CHECKING:
    from moderator.accounts.models import User

app = typer.Typer()

Url = Annotated[str, typer.Argument(help=f"Default: MOOT_PUBLIC_URL, or else {LOCAL_URL}.")]


@app.command()
def token(
    name: Annotated[str, typer.Option(help="What will use it.")] = "Command line",
    user: Annotated[str | None, typer.Option(help="Whose it is, if not the owner's.")] = None,
    assistant: Annotated[bool, typer.Option("--assistant", help="For MCP and A2A only.")] = False,
) -> None:
    """Print a new API token."""
    with ready():
        from moderator.accounts.tokens import new_token, owner

        print(new_token(owner() if user is None else _named(user), name, for_assistant=assistant))


@app.command()
def link(url: Url = "") -> None:
    """Print a link that signs the owner in to the server at URL."""
    with ready():
        from moderator.accounts.tokens import owner, sign_in_link

        print(sign_in_link(owner(), origin(url)))


@app.command()
def invite(
    url: Url = "",
    admin: Annotated[bool, typer.Option("--admin", help="As an administrator.")] = False,
    note: Annotated[str, typer.Option(help="Who it is for, shown on the Team page.")] = "",
    reset: Annotated[
        str | None, typer.Option(metavar="USER", help="Let USER choose a new password instead.")
    ] = None,
) -> None:
    """Print a link with which one person can join the server at URL."""
    with ready():
        from moderator.accounts import links
        from moderator.accounts.tokens import owner

        owner()  # The team's rules lock the first user's row.
        if reset is None:
            print(links.invite(origin(url), by=None, note=note, administrator=admin))
        elif admin or note:
            raise Invalid("--reset changes only a password, so it takes no --admin or --note.")
        else:
            print(links.offer_reset(origin(url), _named(reset), by=None))


def _named(username: str) -> "User":
    from moderator.accounts.models import User
    from moderator.accounts.tokens import label
    from moderator.accounts.usernames import as_stored

    if user := User.objects.filter(username=as_stored(label(username)), is_active=True).first():
        return user
    raise Invalid(f"No active user is named “{username}”.")
