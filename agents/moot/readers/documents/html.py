"""A web page's main text as Markdown, without its menus and without what is hidden."""

import re
from collections.abc import Iterator

from lxml import etree, html
from lxml.html import HtmlElement

from moot.core.errors import Invalid
from moot.readers.documents import refusals
from moot.readers.documents.writer import Writer, pipe_table, tidy

_ANY = "//*[not(self::html or self::body)]"  # A page may hide all of itself while it loads.
_UNSEEN = (
    "//script | //style | //template | //svg | //iframe | //object | //dialog | //button | //select"
    f" | {_ANY}[@hidden and @hidden != 'until-found' or @aria-hidden = 'true']"
)
_FURNITURE = (
    "//nav | //noscript | //*[self::header or self::footer or self::aside]"
    "[not(ancestor::article or ancestor::main or ancestor::section)][not(.//h1)]"
    f" | {_ANY}[@role = 'navigation' or @role = 'banner' or @role = 'contentinfo'"
    " or @role = 'search' or @role = 'dialog']"
)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody
    td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_BREAK = "\0"  # The parser lets none through, and a page's own line ends mean nothing.
_MOST_SPANNED = 100


def read_html(data: bytes) -> Writer:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        page = html.document_fromstring(data, parser)
    except etree.LxmlError:
        raise refusals.empty() from None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise refusals.corrupt()
    scripted, title = page.find(".//script") is not None, page.findtext("head/title") or ""
    _strip(page)
    main, writer = _main(page), Writer("html")
    if not main.text_content().strip():
        if scripted:
            raise Invalid("It is empty until its scripts run. Print it to PDF, and add that.")
        raise refusals.empty()
    if main.find(".//h1") is None:
        writer.add_heading(1, title)
    try:
        _Reader(writer).read(main)
    except RecursionError:
        raise refusals.too_large("its elements are nested too deeply") from None
    return writer


def _strip(page: HtmlElement) -> None:
    styled = (each for each in page.xpath(f"{_ANY}[@style]") if _HIDING.search(each.get("style")))
    hidden = [each for each in styled if each.find(".//math") is None]  # kept for screen readers
    for element in [*page.xpath(f"{_UNSEEN} | {_FURNITURE} | //title"), *hidden]:
        if element.getparent() is not None:
            element.drop_tree()


def _main(page: HtmlElement) -> HtmlElement:
    """What the page marks as its content, if most of the words are in that."""
    main = page
    for path in ("//main | //*[@role = 'main']", "//article[not(ancestor::article)]"):
        if len(found := page.xpath(path)) == 1 and _size(found[0]) > _size(main) / 2:
            main = found[0]
    return main


def _size(element: HtmlElement) -> int:
    return len(tidy(element.text_content()))


class _Reader:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.words: list[str] = []  # of the paragraph that is being read
        self.bullet = ""
        self.depth = 0  # of lists
        self.in_a_list = False

    def read(self, element: HtmlElement) -> None:
        self._children(element)
        self._end_paragraph()

    def _children(self, element: HtmlElement) -> None:
        self.words.append(element.text or "")
        for child in element:
            self._element(child)
            self.words.append(child.tail or "")

    def _end_paragraph(self) -> None:
        lines = map(tidy, "".join(self.words).split(_BREAK))
        self.words = []
        if text := "\n".join(filter(None, lines)):
            self.writer.add(self.bullet + text, "\n" if self.bullet and self.in_a_list else "\n\n")
            self.in_a_list, self.bullet = bool(self.bullet), ""

    def _element(self, element: HtmlElement) -> None:
        if element.tag in _BLOCKS:
            self._end_paragraph()
            self._block(element)
            self._end_paragraph()
        elif element.tag == "img":
            if alt := tidy(element.get("alt", "")):
                self.writer.add_figure(self.writer.length, alt)
        elif (text := _special(element)) is not None:
            self.words.append(text)
        else:
            self._children(element)

    def _block(self, element: HtmlElement) -> None:
        match element.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.writer.add_heading(int(str(element.tag)[1]), _flat(element).rstrip("¶ "))
            case "pre":
                lines = "".join(_pieces(element)).replace(_BREAK, "\n").strip("\n")
                self.writer.add(f"```\n{lines}\n```" if lines.strip() else "")
            case "ul" | "ol":
                self._list(element)
            case "table" if not element.xpath(".//table | .//h1 | .//h2") and _is_a_grid(element):
                self.writer.add(" ".join(map(_flat, element.iterfind("caption"))))
                self.writer.add(pipe_table(_rows(element)))
            case "figure" if element.xpath("figcaption and not(.//table | .//pre | .//blockquote)"):
                caption = _flat(element.xpath("figcaption")[0])
                self.writer.add_figure(self.writer.add(caption), caption)
                etree.strip_elements(element, "figcaption", "img", with_tail=False)
                self._children(element)
            case _:
                self._children(element)

    def _list(self, element: HtmlElement) -> None:
        for number, item in enumerate(element.iterfind("li"), _count(element, "start", 10**6)):
            item.set("bullet", f"{number}." if element.tag == "ol" else "-")
        self.depth += 1
        self.words.append(element.text or "")
        for child in element:
            self._end_paragraph()
            if bullet := child.tag == "li" and child.get("bullet"):
                self.bullet = f"{'  ' * (self.depth - 1)}{bullet} "
            self._element(child)
            self.words.append(child.tail or "")
        self.depth, self.bullet = self.depth - 1, ""


def _special(element: HtmlElement) -> str | None:
    if element.tag == "br":
        return _BREAK
    if element.tag == "math":
        source = element.get("alttext") or element.findtext(".//annotation")
        return f"${tidy(source)}$" if source else None
    # Without a mark, ten to the sixth would read as 106.
    if element.tag == "sup" and re.match(r"[-−+]?\d", text := element.text_content()):
        return f"^{text}"
    return "" if element.tag in ("rt", "rp") else None


def _pieces(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        gap = _BREAK * (child.tag in _BLOCKS)
        special = _special(child)
        yield from (gap, *(_pieces(child) if special is None else [special]), gap, child.tail or "")


def _flat(element: HtmlElement) -> str:
    return tidy("".join(_pieces(element)).replace(_BREAK, " "))


def _is_a_grid(table: HtmlElement) -> bool:
    """Older pages use a table for their layout."""
    return len(table.findall(".//tr")) > 1 and all(_size(c) < 2000 for c in table.iter("td"))


def _rows(table: HtmlElement) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each."""
    hanging: dict[int, list[str]] = {}
    for row in table.iter("tr"):
        cells: list[str] = []
        for cell in [*row.iter("td", "th"), None]:
            while hanging.get(len(cells)):
                cells.append(hanging[len(cells)].pop())
            if cell is not None:
                for text in [_flat(cell)] + [""] * (_count(cell, "colspan") - 1):
                    hanging[len(cells)] = [text] * (_count(cell, "rowspan") - 1)
                    cells.append(text)
        yield cells


def _count(element: HtmlElement, name: str, most: int = _MOST_SPANNED) -> int:
    written = element.get(name, "").strip()[:9]
    return min(int(written), most) if written.isdecimal() else 1
