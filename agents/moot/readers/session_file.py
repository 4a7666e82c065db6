"""A session file, in YAML or JSON.

Scalars are read as text and the schema converts them. YAML's own typing would
turn `off` and `[yes, no]` into booleans, and `18:30` into 1110.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path as File
from typing import Any, TypeVar

import yaml

from moot.core.attachments import Attachment
from moot.core.documents import MAX_FILE_BYTES
from moot.core.errors import Invalid, Path
from moot.core.spec import Spec
from moot.readers import strict_json, table
from moot.readers.text import decode
from moot.tables.fields import NOT_ROWS

MAX_BYTES = 1_000_000
MAX_DEPTH = 10

_NULLS = ("", "~", "null", "Null", "NULL")
_PROSE = ("question", "stance", "expertise", "topic", "rules")

T = TypeVar("T")


@dataclass
class _Reader:
    source: list[str]
    named: Path | None  # Within this, a key with no value is kept for the schema to judge.
    warnings: list[str]
    lines: dict[Path, int] = field(default_factory=dict)

    def value(self, node: yaml.Node, path: Path) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*path, number)) for number, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if getattr(node, "style", None):
            return node.value
        self._warn_if_cut_short(node, path)
        return None if node.value in _NULLS else node.value

    def _mapping(self, node: yaml.MappingNode, path: Path) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise Invalid("a key must be a single word", path)
            key = key_node.value if ":" in key_node.value else key_node.value.strip().lower()
            self.lines[*path, key] = key_node.start_mark.line + 1
            if key in found:
                raise Invalid("this key is given twice", (*path, key))
            found[key] = self.value(value_node, (*path, key))
        if self.named and path[: len(self.named)] == self.named:
            return found
        return {key: value for key, value in found.items() if value is not None}

    def _warn_if_cut_short(self, node: yaml.Node, path: Path) -> None:
        end = node.end_mark
        rest = self.source[end.line][end.column :] if end.line < len(self.source) else ""
        prose = path and path[-1] in _PROSE
        if prose and rest.lstrip().startswith("#"):
            self.warnings.append(
                f"line {end.line + 1}: “{rest.strip()}” was read as a comment. "
                f"Put the {path[-1]} in quotes to keep it"
            )

    def locate(self, error: Invalid) -> Invalid:
        path = error.path
        while path and path not in self.lines:
            path = path[:-1]
        return Invalid(f"line {self.lines[path]}: {error}") if path else error


def read_session_file(
    data: bytes, parse: Callable[[Any], Spec], folder: File | None = None
) -> tuple[Spec, list[str]]:
    """The spec and any warnings. `Invalid` names the line and the field.

    Files that it names are looked for in `folder`.
    """

    def with_its_files(document: Any) -> Spec:
        if not (folder and isinstance(document, dict)):
            return parse(document)
        _attach(document, folder)
        return _with_tables(document, parse, folder)

    return read_other_file(data, with_its_files, first_key="question", named=None)


def read_other_file(
    data: bytes, parse: Callable[[Any], T], *, first_key: str, named: Path | None
) -> tuple[T, list[str]]:
    """Any file that is written like a session's. `first_key` is its example in an error."""
    if len(data) > MAX_BYTES:
        raise Invalid(f"the file may be at most {MAX_BYTES // 10**6} MB")
    text, guessed = decode(data)
    reader = _Reader(text.splitlines(), named, warnings=[guessed] if guessed else [])
    try:
        return parse(_document(text, reader, first_key)), reader.warnings
    except Invalid as error:
        raise reader.locate(error) from None


def _attach(document: dict[str, Any], folder: File) -> None:
    if "document" in document:
        document["document"] = _attachment(document["document"], folder, ("document",))
    if isinstance(evidence := document.get("evidence"), str | list):
        listed = enumerate([evidence] if isinstance(evidence, str) else evidence)
        document["evidence"] = [_attachment(each, folder, ("evidence", n)) for n, each in listed]


def _attachment(given: object, folder: File, path: Path) -> object:
    if not isinstance(given, str) or "://" in given:
        return given
    return _opened(folder, given, path, Attachment.of_file, MAX_FILE_BYTES)


def _with_tables(document: dict[str, Any], parse: Callable[[Any], Spec], folder: File) -> Spec:
    """Only the spec knows which of its keys are tables, so each file is opened when it objects."""
    while True:
        try:
            return parse(document)
        except Invalid as error:
            if error.problem != NOT_ROWS:
                raise
            *groups, key = error.path
            place: Any = document
            for group in groups:
                place = place[group]
            place[key] = _opened(folder, place[key], error.path, table.TableFile, table.MAX_BYTES)


def _opened(folder: File, name: str, path: Path, make: Callable[[str, bytes], T], most: int) -> T:
    """One byte past the limit is read, so that `make` can tell that it is too large."""
    try:
        with (folder / name).open("rb") as opened:
            return make(File(name).name, opened.read(most + 1))
    except (OSError, ValueError) as error:
        raise Invalid(f"{name}: {getattr(error, 'strerror', error)}", path) from None


def _document(text: str, reader: _Reader, first_key: str) -> Any:
    if not re.match(r'\s*\{\s*"', text):
        return reader.value(_compose(text, first_key), ())
    # JSON is nearly YAML, apart from tabs and escaped surrogate pairs.
    try:
        return strict_json.loads(text)
    except Invalid as error:
        try:
            return reader.value(_compose(text, first_key), ())
        except Invalid:
            raise error from None


def _compose(text: str, first_key: str) -> yaml.Node:
    try:
        depth = 0
        for event in yaml.parse(text, Loader=yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.AliasEvent):
                raise Invalid(f"line {line}: aliases (*name) are not allowed. Write the value out")
            if depth > MAX_DEPTH:
                raise Invalid(f"line {line}: nested more than {MAX_DEPTH} levels deep")
        node: yaml.Node | None = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Invalid(f"line {line}: {_advice(error.problem or '')}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Invalid(f"line {line}: there is a control character here") from None
    if not isinstance(node, yaml.MappingNode):
        raise Invalid(f"expected keys and values, starting with “{first_key}: …”")
    return node


def _advice(problem: str) -> str:
    if "mapping values are not allowed" in problem:
        return "text that holds “: ” must be in quotes, or the line is indented wrongly"
    if r"'\t'" in problem:
        return "YAML takes spaces here, not tabs"
    return f"this is not valid YAML ({problem})"
