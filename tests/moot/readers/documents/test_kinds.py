import random
from contextlib import suppress

import pytest

from moot.core.documents import MAX_FILE_BYTES
from moot.core.errors import Invalid
from moot.readers.documents import as_written, office, pdf, refusals
from tests.support import documents as make

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
WORDS = "The tram is late."
FILES = {
    "pdf": make.pdf([f"# Trams\n\n{WORDS}\n\n[chart]\n\nFigure 1. Delays"]),
    "docx": make.docx([WORDS]),
    "xlsx": make.xlsx(Notes=[[WORDS]]),
    "html": f"<!-- saved --><!DOCTYPE html><p>{WORDS}".encode(),
    "latex": f"% A paper\n\\documentclass{{article}}\n{WORDS}".encode(),
    "markdown": f"# Trams\n{WORDS}".encode(),
    "text": WORDS.encode(),
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("name", ["report.pdf", "report.docx", "report"])
def test_the_content_beats_the_name(read, kind, name):
    document = read(FILES[kind], name)
    assert (document.kind, WORDS in document.text) == (kind, True)


def test_the_media_type_and_then_the_name_decide_what_the_content_cannot(read):
    assert read("a,b", "A.CSV", "application/octet-stream").kind == "csv"
    assert read("<p>Hello", "page.md", "text/html; charset=utf-8").kind == "html"
    assert read("No tags.", "page.html").kind == "text"


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.pdf", "It is empty"),
        (b"\xef\xbb\xbf \r\n", "a.md", "It is empty"),
        (b",,\n,,", "a.csv", "It is empty"),
        (make.pdf(["", ""]), "a.pdf", "It is empty"),
        (make.docx([""]), "a.docx", "It is empty"),
        (make.xlsx(Blank=[]), "a.xlsx", "It is empty"),
        (b"<html><script>draw()</script><div id=app>", "a", "empty until its scripts run"),
        (make.encrypted_pdf(), "a.pdf", "It is encrypted"),
        (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "a.docx", "It is encrypted"),
        (make.scanned_pdf(), "a.pdf", "It is scanned"),
        (make.drawn_pdf([make.typeset("[scan]") + make.text(9, 9, "ScanCo")]), "a", "is scanned"),
        (make.docx(["[picture]"]), "a.docx", "It is scanned"),
        (make.pdf(["\ue001\ue002\ue003" * 9]), "a.pdf", "no usable text layer"),
        (FILES["pdf"][:300], "a.pdf", "It is corrupt"),
        (FILES["docx"][:-40], "a.docx", "It is corrupt"),
        (make.zipped({"word/document.xml": "<a>"}), "a.docx", "It is corrupt"),
        (make.zipped({"xl/workbook.xml": "<a>"}), "a.xlsx", "It is corrupt"),
        (random.Random(1).randbytes(3000), "a.pdf", "It is corrupt"),
        (b'a,b\n1,"2\n3,4\n', "a.csv", "It is corrupt at line 2: a quote"),
        (random.Random(1).randbytes(3000), "a.txt", "not a kind of file that Moot reads"),
        (OLD_OFFICE, "a.doc", "an old Office file"),
        (make.png(), "a.pdf", "a picture, which Moot does not read"),
        (b"{\\rtf1 Hello}", "a.docx", "an RTF file"),
        (make.zipped({"ppt/presentation.xml": ""}), "a", "a presentation"),
        (make.zipped({"paper.tex": ""}), "a", "a ZIP archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_which_it_is(refusal, data, name, message):
    assert message in refusal(data, name)


@pytest.mark.parametrize(
    ("module", "limit", "kind", "message"),
    [
        (refusals, "MAX_CHARACTERS", "text", "million characters"),
        (refusals, "MAX_CHARACTERS", "docx", "million characters"),
        (office, "MAX_UNZIPPED", "xlsx", "unzipped"),
        (pdf, "MAX_PAGES", "pdf", "pages"),
        (as_written, "MAX_PLACES", "markdown", "headings and figures"),
    ],
)
def test_each_limit_is_named(refusal, monkeypatch, module, limit, kind, message):
    monkeypatch.setattr(module, limit, 0)
    problem = refusal(FILES[kind])
    assert problem.startswith("It is too large")
    assert message in problem


def test_an_oversized_file_is_not_opened(refusal):
    assert "at most 50 MB" in refusal(bytes(MAX_FILE_BYTES + 1))


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_is_refused_or_has_its_places_in_its_text(read, kind):
    chance = random.Random(kind)
    for _ in range(25):
        data = bytearray(FILES[kind])
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(Invalid):
            document = read(bytes(data))
            places = [each.at for each in (*document.headings, *document.figures)]
            assert all(0 <= at <= len(document.text) for at in (*places, *document.pages))
            assert "\0" not in document.text.encode().decode()
