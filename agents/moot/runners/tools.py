"""Running one call of a tool."""

from moot.core.errors import Invalid
from moot.core.words import storable
from moot.features.evidence.excerpts import listed
from moot.features.tools.offers import CALCULATE, EVIDENCE, FETCH, SEARCH
from moot.features.tools.room import LEAST_FOR_A_RESULT, longest_start
from moot.features.tools.running import RunTool, ToolReport
from moot.readers.documents import read_document
from moot.runners.context import Context
from moot.runners.evidence import search
from moot.tools.calculator import calculate
from moot.tools.fetch import fetch
from moot.tools.web_search import search_web

_EXCERPTS = 5
_LONGEST_ARGUMENT = 2_000


def run_tool(step: RunTool, context: Context) -> ToolReport:
    if step.cancelled:
        return step.report("refused", "It was not run. Its turn ended first.")
    elsewhere = _in_a_network if step.tool.in_a_network else _on_a_server
    try:
        report = (elsewhere if step.tool.server else _BUILT_IN[step.tool.name])(step, context)
    except Invalid as error:
        report = step.report("failed", str(error))
    return report.model_copy(update={"output": storable(report.output)})


def _argument(step: RunTool, name: str) -> str:
    value = step.use.arguments.get(name)
    if not isinstance(value, str) or not 0 < len(value.strip()) <= _LONGEST_ARGUMENT:
        raise Invalid(f"It needs “{name}”, as text of at most {_LONGEST_ARGUMENT:,} characters.")
    return value


def _calculate(step: RunTool, context: Context) -> ToolReport:
    return step.report("done", calculate(_argument(step, "expression")))


def _search_evidence(step: RunTool, context: Context) -> ToolReport:
    """Whole passages are left out, where they do not all fit, so that none is cut."""
    found = search(context, _argument(step, "query"), _EXCERPTS)
    while len(found) > 1 and longest_start(listed(found), step.room) != listed(found):
        found = found[:-1]
    return step.report("done", listed(found) if found else "No passage matches.")


def _search_the_web(step: RunTool, context: Context) -> ToolReport:
    if not (endpoint := context.toolbox().search_url):
        raise Invalid("No search address is set in Settings.")
    hits = search_web(endpoint, _argument(step, "query"), context.hangup)
    text = "\n\n".join("\n".join(filter(None, hit)) for hit in hits)
    return step.report("done", text or "Nothing was found.", tuple(hit.url for hit in hits))


def _fetch_page(step: RunTool, context: Context) -> ToolReport:
    url, start = _argument(step, "url"), step.use.arguments.get("start") or 0
    if not isinstance(start, int) or start < 0:
        raise Invalid("“start” is a whole number of characters.")
    page = fetch(url, context.hangup)
    text = read_document(page.data, page.name, page.media_type)[0].text
    if start >= len(text):
        raise Invalid(f"The page has only {len(text):,} characters.")
    part = longest_start(text[start:], step.room - LEAST_FOR_A_RESULT // 2)
    if (end := start + len(part)) < len(text):
        part += f"\n[It has {len(text)} characters. To read on, set start to {end}.]"
    return step.report("done", part, (url,))


def _in_a_network(step: RunTool, context: Context) -> ToolReport:
    return context.network(context.state.turns[step.use.turn].seat, step)


def _on_a_server(step: RunTool, context: Context) -> ToolReport:
    """The log may be old, or imported, so Settings has the last word on what needs approval."""
    from moot.tools.mcp_client import ServerError, call_tool

    server = context.toolbox().servers.get(step.tool.server or "")
    offered = {tool.remote_name: tool for tool in server.tools} if server else {}
    if not server or not (tool := offered.get(step.tool.remote_name)):
        return step.report("refused", "It was not run: Settings no longer has this tool.")
    if not (tool.read_only or step.use.decision):
        problem = "it now needs approval. The moderator must save this session’s tools again"
        return step.report("refused", f"It was not run: {problem}.")
    try:
        text, failed = call_tool(server, tool.remote_name or "", step.use.arguments, context.hangup)
    except ServerError as error:
        return step.broken_off(str(error)) if error.sent else step.report("failed", str(error))
    return step.report("failed" if failed else "done", text)


_BUILT_IN = {
    CALCULATE.name: _calculate,
    EVIDENCE.name: _search_evidence,
    SEARCH.name: _search_the_web,
    FETCH.name: _fetch_page,
}
