"""`moot run` and `moot demo`: a session in this process, with no server."""

import json
from contextlib import suppress
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path

from moderator.accounts.endpoints import directory
from moderator.accounts.tokens import owner
from moderator.cli.following import download_missing, follow, run_turns_here
from moderator.cli.output import BAD_INPUT, FAILED, FINISHED, WAITING, fail, reading, show, warn
from moderator.cli.transcript import Printer
from moderator.history.markdown import usage_line
from moderator.sessions.describe import session_object
from moderator.sessions.models import Session
from moderator.sessions.submit import line_up, open_session, submit
from moderator.sessions.tasks import keeper
from moot.catalog import ENGINE
from moot.core.errors import Conflict, Refusal
from moot.core.log import Command
from moot.core.state import State
from moot.features.decisions import Approve, pending
from moot.features.pacing import Pause
from moot.features.tools.running import TOOL_CALL
from moot.providers import hub
from moot.readers import session_file

_EXIT = {"finished": FINISHED, "failed": FAILED}


def run_file(path: Path, *, as_json: bool, approve: bool) -> int:
    run_turns_here()
    with reading(path, session_file.MAX_BYTES) as data:
        spec, warnings = session_file.read_session_file(data, ENGINE.parse_spec, path.parent)
        lineup = line_up(spec)
    for warning in warnings:
        warn(f"{path}: {warning}.")
    download_missing(lineup.spec.model_names)

    user = owner()
    try:
        session = open_session(lineup, actor=user)
    except Refusal as refusal:
        fail(f"{path}: {refusal}", BAD_INPUT)
    keeper.start(only={session.pk})
    if not as_json:
        show(spec.question, "bold")
    printer = None if as_json else Printer(session.pk)
    try:
        state = follow(session, user, partial(_chair, printer, approve))
    except KeyboardInterrupt:
        with suppress(Conflict):
            submit(session.pk, Pause(), actor=user)
        fail(f"\nPaused. Session {session.pk} can be resumed in the browser.", 130)
    except Session.DoesNotExist:
        fail("\nThe session was deleted.", FAILED)

    if as_json:
        print(json.dumps(session_object(session, state), indent=2))
    else:
        show(f"\n{state.hold.reason or 'Finished.'}", "bold")
        show(f"{usage_line(state.usage)} · session {session.pk}", "dim")
        if state.status != "finished":
            show("Go on with it in the browser: `moot serve`, or `make run`.", "dim")
    return _EXIT.get(state.status, WAITING)


def run_demo() -> int:
    models = directory().defaults()
    if not models:
        download_missing([f"local:{hub.FAST.id}"])
    if not models or models[0].startswith("local:"):
        show("This is a tiny built-in model: it shows how Moot works, and often talks nonsense.\n")
    with as_file(files("moot") / "examples" / "monolith.yaml") as path:
        code = run_file(path, as_json=False, approve=False)
    return FINISHED if code == WAITING else code


def _chair(printer: Printer | None, approve: bool, state: State) -> Command | None:
    if printer:
        printer.update(state)
    # Else a line in a document could have a seat change something with nobody looking.
    cards = [card for card in pending(state) if card.subject != TOOL_CALL]
    return Approve(decision=cards[0].id) if approve and cards else None
