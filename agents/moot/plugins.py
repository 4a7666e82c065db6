"""Formats, providers and networks' plugins that other packages add through entry points.

One that cannot be used is left out with its reason, and the rest of Moot goes on without it.
"""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeVar

from moot.core.engine import Engine
from moot.core.errors import Conflict, Refusal
from moot.core.feature import Feature, Format
from moot.core.spec import Spec
from moot.core.state import Hold
from moot.core.words import clipped, storable

Kind = Literal["format", "provider", "network_plugin"]
T = TypeVar("T")

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_HOOKS = [name for name, hook in vars(Feature).items() if callable(hook) and name[0] != "_"]

logger = logging.getLogger(__name__)


@dataclass
class Plugin:
    kind: Kind
    entry: EntryPoint
    problem: str = ""  # why it is left out

    def __str__(self) -> str:
        return f"The {self.kind.replace('_', ' ')} “{self.name}”, from {self.package},"

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def package(self) -> str:
        dist = self.entry.dist
        return f"{dist.name} {dist.version}" if dist else self.entry.value

    def folders(self, name: str) -> list[Path]:
        """Those at the top of its package. None of its code runs."""
        try:
            spec = find_spec(self.entry.value.partition(":")[0].partition(".")[0].strip())
        except (ImportError, ValueError):
            return []
        roots = spec.submodule_search_locations or () if spec else ()
        return [folder for root in roots if (folder := Path(root, name)).is_dir()]

    def leave_out(self, problem: str) -> None:
        if not self.problem:
            self.problem = problem
            logger.warning("%s is not in use. %s", self, problem)

    def load(self, base: type[T], make: Callable[[type[T]], T]) -> T | None:
        """`make` builds it from its class, and may refuse it."""
        if self.problem:
            return None
        try:
            found = self.entry.load()
            if not (isinstance(found, type) and issubclass(found, base)):
                home = "moot.sdk" if base.__module__.startswith("moot.") else base.__module__
                raise Refusal(f"{self.entry.value} is not a subclass of {home}.{base.__name__}.")
            return make(found)
        except Refusal as refusal:
            self.leave_out(str(refusal))
        except (Exception, SystemExit) as error:
            self.leave_out(f"Loading {self.entry.value} raised {named(error)}")
        return None


def named(error: BaseException) -> str:
    return clipped(storable(f"{type(error).__name__}: {error}"), 300).removesuffix(": ")


@cache
def installed() -> tuple[Plugin, ...]:
    kinds: tuple[Kind, ...] = ("format", "provider", "network_plugin")
    try:
        entries = entry_points()
    except (OSError, TypeError, ValueError) as error:
        logger.warning("No plugin is in use: a package’s entry points raised %s", named(error))
        return ()
    found = [Plugin(kind, e) for kind in kinds for e in entries.select(group=f"moot.{kind}s")]
    return tuple(sorted(found, key=lambda plugin: (plugin.kind, plugin.name, plugin.package)))


def folders(name: str) -> list[Path]:
    return list(dict.fromkeys(path for plugin in installed() for path in plugin.folders(name)))


def usable(kind: Kind, built_in: Sequence[str]) -> Iterator[Plugin]:
    """Of two with one name neither is used, or a session could change hands between them."""
    plugins = [plugin for plugin in installed() if plugin.kind == kind]
    for plugin in plugins:
        name = plugin.name
        if not _NAME.fullmatch(name):
            plugin.leave_out("A name takes up to 40 small letters, digits and underscores.")
        elif name in built_in:
            plugin.leave_out(f"Moot has a {kind.replace('_', ' ')} of that name.")
        elif rivals := [p.package for p in plugins if p.name == name and p is not plugin]:
            plugin.leave_out(f"{rivals[0]} has one of that name too. Uninstall either.")
        elif not plugin.problem:
            yield plugin


def problem_with(kind: Kind, name: str) -> str | None:
    broken = (p for p in installed() if (p.kind, p.name) == (kind, name) and p.problem)
    return next((f"{plugin} is not in use. {plugin.problem}" for plugin in broken), None)


class NotInstalled(Conflict):
    def __init__(self, format_: str) -> None:
        absent = f"This session needs the format “{format_}”, which is not installed."
        super().__init__(problem_with("format", format_) or absent)


def engine(features: Sequence[Feature], formats: Sequence[Format]) -> Engine:
    """With the installed formats after the built-in ones."""
    built = Engine(features, formats)
    for plugin in usable("format", list(built.formats)):
        if format_ := _format(plugin, built):
            built = Engine(features, [*built.formats.values(), format_])
    return built


def _format(plugin: Plugin, built: Engine) -> Format | None:
    def make(kind: type[Format]) -> Format:
        format_ = kind()
        _check(plugin, format_)
        _check_types(Engine([], [format_]), built)
        for hook in [*_HOOKS, "estimate"]:
            if getattr(kind, hook) is not getattr(Feature, hook, None):
                setattr(format_, hook, _guarded(plugin, hook, getattr(format_, hook)))
        return format_

    return plugin.load(Format, make)


def _check(plugin: Plugin, format_: Format) -> None:
    name = plugin.name
    if getattr(format_, "name", None) != name:
        raise Refusal(f'Its class needs name = "{name}", as in its entry point.')
    if type(format_).plan is Format.plan:
        raise Refusal("Its class has no plan method.")
    if not (isinstance(format_.title, str) and isinstance(format_.purpose, str)):
        raise Refusal("Its title and its purpose must be text.")
    if not issubclass(format_.spec, Spec):
        raise Refusal("Its spec is not a subclass of moot.sdk.Spec.")
    format_.spec.model_json_schema()
    for template in format_.templates.values():
        if not any((folder / template).is_file() for folder in plugin.folders("templates")):
            raise Refusal(f"Its package has no templates/{template}.")
    for stem in format_.examples:
        if not any((folder / f"{stem}.yaml").is_file() for folder in plugin.folders("examples")):
            raise Refusal(f"Its package has no examples/{stem}.yaml.")


def _check_types(alone: Engine, built: Engine) -> None:
    """An event that took another's type would change how stored sessions are read."""
    pairs: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        ("event", alone.events, built.events),
        ("command", alone.commands, built.commands),
    ]
    for what, own, known in pairs:
        for name, kind in own.items():
            if not isinstance(name, str):
                raise Refusal(f"Its {what} {kind.__name__} has no default for its type.")
            if known.get(name, kind) is not kind:
                raise Refusal(f"The {what} type “{name}” is taken by {known[name].__module__}.")
            if name not in known:
                kind.model_json_schema()


def _guarded(plugin: Plugin, hook: str, call: Callable[..., Any]) -> Callable[..., Any]:
    """Lists, search and the sweep all pass over a refusal, where any other error would stop them.

    A plan that fails holds its session, so that the reply which it choked on is still kept.
    """

    def guarded(*arguments: Any) -> Any:
        try:
            result = call(*arguments)
            if hook == "plan" and not result:
                raise TypeError("a plan must always return a move")
            return result
        except Exception as error:
            if isinstance(error, Refusal) and hook != "plan":
                raise
            logger.exception("%s failed in %s.", plugin, hook)
            message = f"{plugin} failed in {hook}: {named(error)}"
            if hook == "plan":
                return Hold("failed", "plugin", message)
            raise Conflict(message) from error

    return guarded
