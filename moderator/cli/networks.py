"""`moot network`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from moderator.cli.output import reading, show, warn
from moderator.cli.startup import set_up

app = typer.Typer()


@app.command()
def network(
    file: Annotated[Path, typer.Argument(help="A network's file, in YAML or JSON.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print only the network object.")] = False,
) -> None:
    """Create a network with the owner as its moderator, and print its invitations."""
    set_up()
    from moderator.accounts.tokens import owner
    from moderator.networks.founding import create_network
    from moderator.networks.spec import MOST_FILE_BYTES, read_network_file

    with reading(file, MOST_FILE_BYTES) as data:
        spec, warnings = read_network_file(data)
        made, invitations = create_network(spec, actor=owner())
    for warning in warnings:
        warn(f"{file}: {warning}")
    if as_json:
        print(json.dumps(made.spec.model_dump(mode="json") | {"invitations": invitations}))
        return
    show(f"Created the network “{spec.id}”. Its invitations are shown only now:\n")
    for group, code in invitations.items():
        show(f"  {group:<{max(map(len, invitations))}}  {code}")
    show(f"\nAn agent joins by posting its name and an invitation to /api/networks/{spec.id}/join.")
