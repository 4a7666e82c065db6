"""A model's Markdown as safe HTML: code, tables and maths, and nothing that loads."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from moot.features.evidence.claims import CITATION, labels_in

_MAX_FORMULA = 2_000
_MAX_HIGHLIGHTED = 20_000

_TEXT_TAGS = (
    "a blockquote br button code div em h3 h4 h5 h6 hr li ol p pre s span strong "
    "table tbody td th thead tr ul"
)
_MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle "
    "msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATH_ATTRIBUTES = {
    "accent",
    "display",
    "fence",
    "form",
    "linethickness",
    "mathvariant",
    "stretchy",
}

# latex2mathml does not escape what is inside \text{}, so everything is sanitised afterwards.
_CLEANER = nh3.Cleaner(
    tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
    attributes={
        "a": {"href", "title"},
        "button": {"value"},
        "ol": {"start"},
        "span": {"class"},
        "td": {"align"},
        "th": {"align"},
        **dict.fromkeys(_MATH_TAGS.split(), _MATH_ATTRIBUTES),
    },
    attribute_filter=lambda tag, name, value: (
        None if name == "class" and not value.startswith(("code-", "cite")) else value
    ),
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={
        "a": {"target": "_blank"},
        "button": {"type": "button", "class": "cite"},
    },
)

_BRACKETED = re.compile(rf"\\\((.{{1,{_MAX_FORMULA}}}?)\\\)|\\\[(.{{1,{_MAX_FORMULA}}}?)\\\]", re.S)


# "$5k (US$)" and "$HOME/$USER": no formula ends on an open bracket or an operator.
_UNFINISHED = re.compile(r"[/~=(–-]$|\([A-Z]{1,3}$")


def _maths(latex: str, options: dict[str, Any]) -> str:
    display = "block" if options["display_mode"] else "inline"
    if display == "inline" and _UNFINISHED.search(latex) and not re.search(r"[\\^_]", latex):
        return f"${escape(latex)}$"
    if len(latex) <= _MAX_FORMULA:
        from latex2mathml.converter import convert

        try:
            return convert(latex, display=display)
        except Exception:  # Its errors share no base class.
            pass
    return f"<code>{escape(latex)}</code>"


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    r"""`\(x\)` and `\[x\]`, which OpenAI's models prefer to dollars."""
    if not (match := _BRACKETED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("math_inline" if match[1] else "math_inline_double", "math", 0)
        token.content = match[1] or match[2]
    state.pos = match.end()
    return True


def _citations(parser: StateCore) -> None:
    """`[S1.12]` becomes a button that opens the passage. Code is not text, so it is left alone."""
    for block in parser.tokens:
        for token in block.children or ():
            if token.type == "text" and CITATION.search(token.content):
                token.type = "html_inline"
                token.content = CITATION.sub(_buttons, escape(token.content, quote=False))


def _buttons(citation: re.Match[str]) -> str:
    buttons = (f'<button value="{label}">{label}</button>' for label in labels_in(citation[0]))
    bare = not re.sub(r"S[\d.]+|[\W_]", "", citation[0])
    return "".join(buttons) if bare else f"{citation[0]}{''.join(buttons)}"


def _code(code: str, language: str, attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return ""
    formatter = HtmlFormatter(nowrap=True, classprefix="code-")
    return highlight(code, lexer, formatter) if len(code) <= _MAX_HIGHLIGHTED else ""


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    image = tokens[index]
    return f'<a href="{escape(str(image.attrs["src"]))}">Image: {escape(image.content)}</a>'


_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _code})
_PARSER.enable(["table", "strikethrough"])
# No space inside the dollars and no digit after them: "between $5 and $10" is money.
_PARSER.use(
    dollarmath_plugin,
    allow_space=False,
    allow_digits=False,
    allow_labels=False,
    double_inline=True,
    renderer=_maths,
)
_PARSER.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
_PARSER.core.ruler.push("citations", _citations)
_PARSER.add_render_rule("image", _image_as_link)


def to_html(text: str) -> str:
    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):  # The page's own headings rank above a model's.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        elif style := token.attrs.pop("style", None):  # The page's policy forbids inline styles.
            token.attrs["align"] = str(style).removeprefix("text-align:")
    return _CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {}))


finished_html = lru_cache(maxsize=1024)(to_html)
