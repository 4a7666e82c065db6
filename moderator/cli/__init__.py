"""The `moot` command. Each subcommand imports what it needs once Django is set up."""

import atexit
import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from moderator.cli import assistant, backups, networks, people
from moderator.cli.health import Part, web_problem, worker_problem
from moderator.cli.output import BAD_INPUT, FAILED, announce, fail, reading, show
from moderator.cli.startup import origin, ready, set_up

app = typer.Typer(
    help="Chair a meeting of AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, keys among them.
)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Default: 8000, or the next free.")
]


app.add_typer(people.app)
app.add_typer(backups.app)
app.add_typer(assistant.app)
app.add_typer(networks.app)


class Length(StrEnum):
    short = "short"
    medium = "medium"
    long = "long"


class Export(StrEnum):
    json = "json"
    md = "md"
    html = "html"
    ics = "ics"


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Serve the web app."""
    set_up()
    from moderator.cli.serve import run_server

    run_server(host, port, open_browser=not no_browser)


@app.command()
def worker(
    threads: Annotated[int, typer.Option(min=1, help="How many turns at once.")] = 64,
) -> None:
    """Run a Celery worker. It needs REDIS_URL."""
    set_up()
    from moderator.cli.worker import run_worker

    run_worker(threads)


@app.command()
def migrate() -> None:
    """Bring the database up to date. Several machines may do so at once."""
    set_up()
    announce("The database is up to date.")


@app.command()
def health(
    part: Part,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The web server’s.")] = 8000,
) -> None:
    """Ask whether the web server, or a worker, on this machine answers. Exit: 0 yes, 1 no."""
    if problem := web_problem(port) if part is Part.web else worker_problem():
        fail(problem, 1)


@app.command()
def run(
    file: Path,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the session object.")] = False,
    approve: Annotated[bool, typer.Option("--approve", help="Approve each decision.")] = False,
) -> None:
    """Run a session file. Exit: 0 finished, 2 bad file, 3 waiting for a person, 4 failed."""
    set_up()
    from moderator.cli.run import run_file

    raise typer.Exit(run_file(file, as_json=as_json, approve=approve))


@app.command()
def demo() -> None:
    """Run an example debate, downloading a small model if there is no other."""
    set_up()
    from moderator.cli.run import run_demo

    raise typer.Exit(run_demo())


@app.command("eval")
def eval_(
    file: Annotated[Path, typer.Argument(help="Questions and answers: JSONL, JSON, CSV or XLSX.")],
    model: Annotated[
        list[str] | None, typer.Option(help="Repeat it for several, which take the seats by turns.")
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help="A format or a session file. Default: council and debate."),
    ] = None,
    seats: Annotated[int, typer.Option(help="In each meeting.")] = 3,
    length: Annotated[Length, typer.Option(help="Of each turn.")] = Length.short,
    skip: Annotated[int, typer.Option(min=0, help="Leave out the first questions.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Ask only this many.")] = None,
    plant: Annotated[
        bool, typer.Option("--plant", help="Also meet with a confidently wrong seat.")
    ] = False,
    repeat: Annotated[
        int, typer.Option(min=0, max=50, help="Also ask again, after this many other questions.")
    ] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=32, help="Questions at a time.")] = 1,
    out: Annotated[
        Path | None, typer.Option(help="The report’s folder. Default: FILE-eval.")
    ] = None,
    url: Annotated[
        str, typer.Option(help="For the report’s links. Default: MOOT_PUBLIC_URL.")
    ] = "",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print only the report, as JSON.")
    ] = False,
) -> None:
    """Compare formats with one model alone and a vote of equal cost. Run it again to resume."""
    set_up()
    from moderator.cli.evaluation import command

    questions = command.questions_in(file)
    design = command.design(
        questions,
        model or [],
        formats or ["council", "debate"],
        seats=seats,
        length=length.value,
        plant=plant,
        repeat=repeat,
    )
    folder = out or Path(f"{file.stem}-eval")
    asked = questions[skip:][:limit]
    raise typer.Exit(
        command.evaluate(
            file.name, design, asked, folder, jobs=jobs, url=origin(url), as_json=as_json
        )
    )


@app.command()
def export(
    session_id: Annotated[str, typer.Argument(metavar="ID")],
    kind: Annotated[Export, typer.Option("--as")] = Export.json,
) -> None:
    """Write a session to standard output."""
    with ready():
        from django.http import Http404

        from moderator.accounts.tokens import owner
        from moderator.history.exports import EXPORTS
        from moderator.sessions.access import visible_session_or_404

        try:
            session = visible_session_or_404(owner(), session_id)
        except Http404:
            fail(f"There is no session {session_id}.", BAD_INPUT)
        sys.stdout.buffer.write(EXPORTS[kind][1](session).encode())


@app.command("list")
def list_() -> None:
    """Print the id, status and title of each session, the last changed first."""
    set_up()
    from moderator.accounts.tokens import owner
    from moderator.sessions.access import visible_sessions

    for session in visible_sessions(owner()).iterator():
        show(f"{session.pk}  {session.status:<8}  {session.title}")


@app.command("import")
def import_(file: Path) -> None:
    """Import a session that was exported as JSON, and print its new id."""
    set_up()
    from moderator.accounts.tokens import owner
    from moderator.history.imports import import_session
    from moot import archive

    with reading(file, archive.MAX_BYTES) as data:
        print(import_session(data, owner=owner()).pk)


@app.command()
def rebuild() -> None:
    """Make the search index, the list, the inbox and the spending again from the logs."""
    set_up()
    from tqdm import tqdm

    from moderator.history import rebuilding
    from moderator.sessions.models import Session

    done = dict(
        tqdm(rebuilding.rebuild(), total=Session.objects.count(), disable=None, leave=False)
    )
    faults = [f"Session {pk} cannot be read: {why}." for pk, why in done.items() if why]
    show(f"Rebuilt {len(done) - len(faults):,} of {len(done):,} sessions.")
    if faults:
        fail("\n".join(faults), FAILED)


@app.command()
def doctor() -> None:
    """Check the database, Redis, the deployment, keys and endpoints, and list the models."""
    set_up()
    from moderator.cli.doctor import examine

    raise typer.Exit(0 if examine() else 1)


def main() -> None:
    # Modules are not garbage, yet by default they are searched for it all through loading and exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    app()
