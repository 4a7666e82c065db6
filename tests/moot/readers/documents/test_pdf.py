import io

import pytest
from PIL import Image

from moot.readers.documents import writer
from tests.support.documents import chart, drawn_pdf, pdf, picture, text, typeset

PROSE = " ".join(
    ["The tram will carry more riders each year, and so each ride will cost less."] * 4
)


def column(x, lines, y=700):
    return "\n".join(text(x, y - 12 * n, line) for n, line in enumerate(lines))


def colours(image):
    return {colour for _, colour in Image.open(io.BytesIO(image)).getcolors(10**6)}


def test_pages_paragraphs_and_headings(read):
    chinese = "有轨电车每天运送一万二千名乘客。" * 5
    document = read(pdf([f"# Trams\n\n{PROSE}\n\n## 1.1 Fares\n\nThey rise.", "", chinese]))

    assert document.text == f"# Trams\n\n{PROSE}\n\n## 1.1 Fares\n\nThey rise.\n\n{chinese}"
    assert [document.page_at(document.text.index(word)) for word in ("rise", "有")] == [1, 3]
    assert [document.text[h.at :][:4] for h in document.headings] == ["# Tr", "## 1"]
    assert document.warnings == ()


def test_an_outline_decides_the_headings(read):
    pages = [f"# Draft\n\n1. Costs\n\n{PROSE}", "Risks are many."]
    document = read(pdf(pages, outline=[("Costs", 1), ("The end", 2)]))

    assert document.text.startswith("Draft\n\n# 1. Costs\n\n")
    found = [(h.title, document.page_at(h.at)) for h in document.headings]
    assert found == [("1. Costs", 1), ("The end", 2)]


def test_running_heads_and_page_numbers_go_but_numbered_titles_stay(read):
    pages = [
        text(72, 760, "Confidential") + typeset(f"Step {n}\n\n{PROSE}") + text(300, 40, str(n + 6))
        for n in (1, 2, 3)
    ]
    expected = [part for n in (1, 2, 3) for part in (f"Step {n}", PROSE)]
    assert read(drawn_pdf(pages)).text.split("\n\n") == ["Confidential", *expected]


def test_a_sentence_runs_on_over_hyphens_columns_and_pages(read):
    left = ["A cost-benefit study of the new infra-", "structure is well behind, as the cost-"]
    right = ["benefit figures that it needs have not", "yet been given out by the town’s engi-"]
    document = read(
        drawn_pdf([column(72, left) + column(320, right), column(72, ["neers at all."])])
    )

    assert document.text == (
        "A cost-benefit study of the new infrastructure is well behind, as the cost-benefit "
        "figures that it needs have not yet been given out by the town’s engineers at all."
    )
    assert document.text[document.pages[1] :] == "at all."


def test_a_table_keeps_its_rows_and_a_power_its_place(read):
    rows = [("Item", "2023", "2024"), ("Track and wire", "1 200", "1 350")]
    cells = [
        text(72 + 150 * x, 700 - 14 * y, c) for y, r in enumerate(rows) for x, c in enumerate(r)
    ]
    power = text(72, 600, "Some 10") + text(112.5, 604, "6", 7) + text(119, 600, "ride it.")

    assert read(drawn_pdf([" ".join([*cells, power])])).text == (
        "Item | 2023 | 2024\nTrack and wire | 1 200 | 1 350\n\nSome 10^6 ride it."
    )


@pytest.mark.parametrize("turned", [False, True])
def test_each_figure_is_photographed_with_its_caption(read, turned):
    figures = "[chart]\n\nFigure 1: Riders\n\nFigure 1 shows a rise.\n\n[picture]\n\nFig. 2. Depot"
    page = typeset(f"{PROSE}\n\n{figures}")
    if turned:
        page = f"0 0.75 -0.75 0 600 0 cm {page}"
    document = read(drawn_pdf([page], page_keys="/Rotate 90" * turned))
    drawing, photo = (colours(read.images[each.image]) for each in document.figures)

    assert [each.caption for each in document.figures] == ["Figure 1: Riders", "Fig. 2. Depot"]
    assert all(document.text.startswith(each.caption, each.at) for each in document.figures)
    assert ((0, 0, 255) in drawing, (255, 0, 0) in drawing) == (True, False)
    assert ((0, 0, 255) in photo, (255, 0, 0) in photo) == (False, True)


def test_a_logo_and_a_rule_are_not_figures(read):
    page = f"{typeset(PROSE)} {picture(500, 60, 70, 70)} {chart(72, 300, 400, 1)}"
    assert read(drawn_pdf([page] * 4)).figures == ()


def test_scanned_pages_are_named_and_kept_as_pictures(read):
    document = read(pdf(["[scan]", "[scan]", PROSE, "[scan]"]))

    assert document.warnings == (
        "Pages 1–2, 4 are scanned, with no text layer, and could not be read.",
    )
    assert (len(document.pages), document.page_at(0)) == (4, 3)
    assert max(Image.open(io.BytesIO(read.images[document.figures[0].image])).size) <= 1568


def test_figures_past_the_limit_are_listed_without_pictures(read, monkeypatch):
    monkeypatch.setattr(writer, "MAX_IMAGES", 1)
    document = read(pdf(["[chart]\n\nFigure 1. One", "[picture]\n\nFigure 2. Two"]))
    assert [bool(each.image) for each in document.figures] == [True, False]
    assert "too many figures" in document.warnings[0]
