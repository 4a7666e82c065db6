"""A session as one HTML file, which loads nothing and runs nothing."""

from pathlib import Path

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from moderator.history.tracing import trace
from moderator.sessions import log
from moderator.sessions.models import Session
from moderator.sessions.scene import scene

_FIRST = ("base", "pages", "console", "transcript")  # The others build on these.
_LEFT_OUT = ("history", "library", "replay")


def report(session: Session) -> str:
    state, folder = log.current_state(session), Path(settings.STATICFILES_DIRS[0], "css")
    others = {file.stem for file in folder.glob("*.css")} - {*_FIRST, *_LEFT_OUT, "report"}
    sheets = [*_FIRST, *sorted(others), "report"]
    styles = "\n".join((folder / f"{name}.css").read_text("utf-8") for name in sheets)
    context = scene(session, state, viewer="")
    context |= {"in_a_file": True, "styles": mark_safe(styles), "trace": trace(state)}
    return render_to_string("history/report.html", context)
