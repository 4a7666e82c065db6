"""A session as one HTML file, which loads nothing and runs nothing."""

from pathlib import Path

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from moderator.history.tracing import trace
from moderator.sessions import log
from moderator.sessions.models import Session
from moderator.sessions.scene import ONLOOKER, has_several_hands, scene

_FIRST = ("base", "pages", "console", "transcript", "stage")  # The others build on these.
# Other pages' classes would clash with the report's.
_LEFT_OUT = {"accounts", "approval", "evaluation", "history", "library", "replay"}
_LEFT_OUT |= {"forum", "networks", "wiki"}


def _folder() -> Path:
    return Path(settings.STATICFILES_DIRS[0], "css")


def stylesheet(*names: str) -> str:
    return mark_safe("\n".join((_folder() / f"{name}.css").read_text("utf-8") for name in names))


def report(session: Session) -> str:
    state = log.current_state(session)
    others = {file.stem for file in _folder().glob("*.css")} - {*_FIRST, *_LEFT_OUT, "report"}
    styles = stylesheet(*_FIRST, *sorted(others), "report")
    context = scene(session, state, viewer=ONLOOKER if has_several_hands(session, state) else "")
    context |= {"in_a_file": True, "styles": styles, "trace": trace(state)}
    return render_to_string("history/report.html", context)
