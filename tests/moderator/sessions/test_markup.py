from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moderator.sessions.markup import to_html

HOSTILE = [
    "<script>alert(1)</script>",
    '<img src="http://example.test/x" onerror="alert(1)">',
    "![x](http://example.test/x.png)",
    "[x](javascript:alert(1))",
    "[x](/sessions/import)",
    r'$\text{<a href="javascript:x" hx-post="/">x</a><img src=x>}$',
    r"$\href{javascript:x}{x}$",
    r"$\style{color:red}{x}$",
    '```"><img src=x>\n',
    '<button hx-post="commands">',
]


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_dollars_are_money_or_maths_as_they_were_meant():
    assert to_html("between $5 and $10") == "<p>between $5 and $10</p>\n"
    assert to_html("from 5$ to 10$, or $3-$4") == "<p>from 5$ to 10$, or $3-$4</p>\n"
    assert "<math" not in to_html("It costs $5k (US$).\n\nSee $HOME/$USER.")
    assert "costs $5, and <span><math" in to_html("It costs $5, and $x^2$ more.")


@pytest.mark.parametrize("text", ["$x^2$", "$$x^2$$", r"\(x^2\)", r"\[x^2\]", "$$\nx^2\n$$"])
def test_maths_is_rendered_in_each_spelling(text):
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in to_html(text)


def test_code_and_tables_are_rendered():
    assert '<span class="code-k">return</span>' in to_html("```python\nreturn 1\n```")
    assert '<td align="right">1</td>' in to_html("| n |\n|--:|\n| 1 |")


def test_a_formula_that_cannot_be_read_is_shown_as_written():
    assert r"<code>x^</code>" in to_html("$x^$")


@given(st.lists(st.sampled_from([*HOSTILE, "$", "`", "\n", "\n\n", "[", "](", "|", "> "])))
def test_nothing_that_a_model_writes_runs_or_loads(pieces):
    for tag, attributes in elements(to_html("".join(pieces))):
        assert tag not in ("script", "img", "button", "style")
        assert not any(name.startswith(("on", "hx-", "src", "style", "id")) for name in attributes)
        assert attributes.get("href", "http").startswith("http")
