"""From the command's options to a design, and from its papers to the report."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from moderator.accounts.endpoints import directory
from moderator.accounts.tokens import owner
from moderator.cli.evaluation import showing
from moderator.cli.evaluation.examiner import Examiner, GaveUp
from moderator.cli.following import download_missing, run_turns_here
from moderator.cli.output import BAD_INPUT, FAILED, FINISHED, fail, reading, show, stderr
from moderator.history.markdown import usage_line
from moot.catalog import ENGINE
from moot.core.errors import Invalid, Refusal
from moot.core.models import Usage, is_outside
from moot.core.spec import MAX_SEATS, Spec
from moot.core.words import counted
from moot.evaluation.marks import Paper
from moot.evaluation.questions import Question, read_questions
from moot.evaluation.report import report
from moot.evaluation.results import Ledger
from moot.evaluation.trials import Design
from moot.features.conclusion import Conclusion
from moot.readers import session_file, table

_INTERRUPTED = 130
_PLACEHOLDER = "?"  # Each trial has a question of its own.


def questions_in(file: Path) -> list[Question]:
    with reading(file, table.MAX_BYTES) as data:
        questions, warnings = read_questions(data)
    for warning in warnings:
        show(f"{file}: {warning}.", "yellow", to=stderr)
    return questions


def design(
    questions: Sequence[Question],
    models: Sequence[str],
    formats: Sequence[str],
    *,
    seats: int,
    length: str,
    plant: bool,
    repeat: int,
) -> Design:
    if repeat and len(questions) < 2:
        fail("--repeat needs other questions to ask in between, and the file has one.", BAD_INPUT)
    if not (models := models or directory().defaults()):
        fail("No model is set up. Name one with --model; `moot doctor` lists them.", BAD_INPUT)
    seated = islice(cycle(models), min(max(seats, len(models)), MAX_SEATS + 1))
    common = {"seats": [{"model": model} for model in seated], "length": length, "tools": []}
    common |= {"model": models[0], "question": _PLACEHOLDER}
    with _blaming("--model or --seats"):
        vote = _cast(ENGINE.parse_spec(common | {"format": "council", "mode": "vote"}))
    specs = {}
    for name in formats:
        with _blaming(f"--format {name}"):
            spec = specs[name] = _cast(_format(name, common))
            if type(spec).model_fields["options"].default and not all(q.options for q in questions):
                raise Invalid("it chooses among options, and some questions have none")
        if {seat.model for seat in spec.seats} != {seat.model for seat in vote.seats}:
            warning = f"{name} seats other models than the vote does, so the two are not alike."
            show(f"{warning} --model sets the vote’s.", "yellow", to=stderr)
    return Design(questions, vote, specs, plant=plant, repeat=repeat)


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        fail(f"{option}: {refusal}", BAD_INPUT)


def _format(name: str, common: dict[str, Any]) -> Spec:
    """What a session file says beats the options."""
    if (path := Path(name)).suffix.lower() not in (".yaml", ".yml", ".json"):
        return _filled(common, {"format": name})
    with reading(path, session_file.MAX_BYTES) as data:
        return session_file.read_session_file(data, partial(_filled, common), path.parent)[0]


def _filled(common: dict[str, Any], given: Any) -> Spec:
    """Seats that have jobs are kept. Those with no model take each --model by turns."""
    if not isinstance(given, dict):
        return ENGINE.parse_spec(given)
    spec = ENGINE.parse_spec({k: v for k, v in common.items() if k != "seats"} | given)
    if Conclusion not in (format_ := ENGINE.formats[spec.format]).uses:
        raise Invalid("it does not end in an answer that could be marked")
    jobs = spec.preset or any(seat.expertise for seat in spec.seats)
    if not (jobs or "seats" in given or format_.fixed_seats):
        spec = ENGINE.parse_spec(common | {"seats": [{} for _ in common["seats"]]} | given)
    named = dict.fromkeys(seat["model"] for seat in common["seats"])
    models = cycle([spec.model] if given.get("model") else named)
    seats = (s if s.model else s.model_copy(update={"model": next(models)}) for s in spec.seats)
    return spec.model_copy(update={"seats": tuple(seats)})


def _cast(spec: Spec) -> Spec:
    if any(map(is_outside, spec.model_names)):
        raise Invalid("nobody is there to answer for a manual seat or an outside agent")
    directory().profiles(spec.model_names)
    return directory().cast(spec)


def evaluate(
    file: str,
    design: Design,
    asked: Sequence[Question],
    folder: Path,
    *,
    jobs: int,
    url: str,
    as_json: bool,
) -> int:
    if not asked:
        fail(f"--skip leaves nothing of the {len(design.questions):,} questions.", BAD_INPUT)
    if not url.startswith(("http://", "https://")):
        fail("--url should start with http:// or https://.", BAD_INPUT)
    run_turns_here()
    download_missing({m for s in (design.vote, *design.formats.values()) for m in s.model_names})
    with _held(folder):
        show(_forecast(design, asked), to=stderr)
        examiner = Examiner(design, Ledger(folder / "trials.jsonl"), owner(), jobs)
        papers, code = _examine(examiner, asked)
        made = report(file, design, papers, planned=len(asked))
        for name, text in {"json": made.model_dump_json(), "html": showing.page(made, url)}.items():
            (folder / f"report.{name}").write_text(text, encoding="utf-8")
    if as_json:
        print(made.model_dump_json(indent=2))
    elif made.arms:
        showing.summary(made)
        show(f"\nThe report, with a link to each session: {folder / 'report.html'}")
    if made.failures and not code:
        first = made.failures[0]
        show(f"The first failure, on question {first.question}: {first.error}", "red", to=stderr)
    return code or (FAILED if made.failures else FINISHED)


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        fail(f"Another evaluation is writing to {folder}. Choose another --out.", BAD_INPUT)
    except OSError as error:
        fail(f"{folder}: {os.strerror(error.errno or 0)}", BAD_INPUT)
    with lock:
        yield


def _forecast(design: Design, asked: Sequence[Question]) -> str:
    """Each question is priced like the one of middling length."""
    typical = sorted(asked, key=lambda question: len(question.text))[len(asked) // 2]
    costs, heading = [], counted(len(asked), "question")
    for trial in design.meetings(typical):
        profiles = directory().profiles(trial.spec.model_names)
        if not (cost := ENGINE.formats[trial.spec.format].estimate(trial.spec, profiles)):
            return f"{heading}."
        costs += [cost] * (1 + len(trial.follow_ups))
    each = sum([*costs, max(costs, key=lambda cost: cost.tokens)], Usage(estimated=True))
    return f"{heading}, each of {usage_line(each)}. Ctrl-C stops, and the same command resumes."


def _examine(examiner: Examiner, asked: Sequence[Question]) -> tuple[list[Paper], int]:
    papers, code = [], FINISHED
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    hour = 3600  # A question can take minutes, which is more than the default looks back.
    with Progress(*columns, console=stderr, speed_estimate_period=hour, transient=True) as bar:
        task = bar.add_task("", total=len(asked))
        try:
            for paper in examiner.papers(asked):
                papers.append(paper)
                bar.advance(task)
                if examiner.held_any(paper):
                    show(f"{len(papers)}/{len(asked)}  {showing.line(paper)}", to=stderr)
        except KeyboardInterrupt:
            show("Stopped. Run the same command to go on.", "yellow", to=stderr)
            code = _INTERRUPTED
        except GaveUp as reason:
            show(f"{reason}\nRun the same command to go on.", "red", to=stderr)
            code = FAILED
        finally:
            examiner.stop()
    return sorted(papers, key=lambda paper: paper.question.number), code
