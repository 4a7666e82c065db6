"""Holding each trial as a session, a few questions at a time."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db import connections

from moderator.accounts.models import User
from moderator.cli.following import follow
from moderator.sessions.models import Session
from moderator.sessions.submit import line_up, open_session, submit
from moderator.sessions.tasks import keeper
from moot.catalog import ENGINE
from moot.core.errors import Conflict, Refusal
from moot.core.log import Command
from moot.core.state import State
from moot.evaluation.marks import Paper
from moot.evaluation.questions import Question
from moot.evaluation.results import Ledger, Result, result_of
from moot.evaluation.trials import Design, Trial
from moot.features.filing import Archive, SetTags
from moot.features.pacing import Pause, Resume

TAG = "eval"
_MOST_FAILURES = 3


class GaveUp(Exception):
    pass


class Examiner:
    def __init__(self, design: Design, ledger: Ledger, user: User, jobs: int) -> None:
        self._design, self._ledger, self._user = design, ledger, user
        self._pool = ThreadPoolExecutor(jobs, "moot-eval")
        self._open: set[UUID] = set()
        self._held: set[int] = set()  # the questions that the ledger did not have whole
        self._failures = 0  # in a row
        self._stopping = threading.Event()

    def papers(self, questions: Sequence[Question]) -> Iterator[Paper]:
        keeper.start(only=self._open)
        for done in as_completed([self._pool.submit(self._paper, each) for each in questions]):
            with suppress(CancelledError):  # Whichever question gave up says why.
                yield done.result()

    def stop(self) -> None:
        """Pauses what is under way, so that no server goes on spending on it."""
        self._stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def held_any(self, paper: Paper) -> bool:
        return paper.question.number in self._held

    def _paper(self, question: Question) -> Paper:
        try:
            paper = Paper(question, [(t, self._result(t)) for t in self._design.meetings(question)])
            for trial in self._design.votes(question):
                if paper.needs_votes and not any(vote.error for vote in paper.votes):
                    paper.votes.append(self._result(trial))
            return paper
        finally:
            connections.close_all()

    def _result(self, trial: Trial) -> Result:
        if (known := self._ledger.result(trial.key)) and not known.error:
            return known
        if self._stopping.is_set():
            raise CancelledError
        self._held.add(trial.question.number)
        result = self._hold(trial)
        self._ledger.note(trial.key, result.session, result)
        if not result.error:
            self._failures = 0
        elif not known:  # Those that fail on every run must not bar the way to the rest.
            self._failures += 1
        if self._failures >= _MOST_FAILURES:
            self._stopping.set()
            raise GaveUp(f"{_MOST_FAILURES} sessions failed in a row. {result.error}")
        return result

    def _hold(self, trial: Trial) -> Result:
        session = self._resumed(trial) or self._opened(trial)
        self._open.add(session.pk)
        try:
            state = follow(session, self._user, partial(self._chair, trial))
            self._try(session, Archive())
        except CancelledError:
            self._try(session, Pause())
            raise
        except Session.DoesNotExist:
            return Result(session=str(session.pk), error="The session was deleted.")
        finally:
            self._open.discard(session.pk)
        if trial.next_command(state):
            return Result(session=str(session.pk), error="It would not take a further turn.")
        return result_of(str(session.pk), state, ENGINE.describe(state)["outcome"])

    def _chair(self, trial: Trial, state: State) -> Command | None:
        if self._stopping.is_set():
            raise CancelledError
        return trial.next_command(state)

    def _resumed(self, trial: Trial) -> Session | None:
        left = self._ledger.unfinished(trial.key)
        if session := Session.objects.filter(pk=left).first() if left else None:
            self._try(session, Resume())
        return session

    def _opened(self, trial: Trial) -> Session:
        try:
            session = open_session(line_up(trial.spec), actor=self._user)
        except Refusal as refusal:
            raise GaveUp(f"Question {trial.question.number}, {trial.arm}: {refusal}") from None
        self._ledger.note(trial.key, str(session.pk))
        self._try(session, SetTags(tags=(TAG,)))
        return session

    def _try(self, session: Session, command: Command) -> None:
        with suppress(Conflict):
            submit(session.pk, command, actor=self._user)
