from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.core.errors import Invalid
from moot.readers.documents import child, read_document
from tests.support.documents import encrypted_pdf, pdf


def test_threads_get_a_document_its_images_and_a_refusal():
    with ThreadPoolExecutor(2) as pool:
        files = (pdf(["电车很快。\n\n[picture]"]), encrypted_pdf())
        good, bad = (pool.submit(read_document, data, "a.pdf") for data in files)
    document, images = good.result()

    assert document.text == "电车很快。"
    assert images[document.figures[0].image].startswith(b"\x89PNG")
    assert "It is encrypted." in str(bad.exception())


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("SECONDS", 0.01, "too large: reading it took more than 0.01 seconds"),
        ("MEGABYTES", 1, "too large: reading it took more than 1 MB of memory"),
        ("_START", "import os; os._exit(139)", "Reading it failed"),
    ],
)
def test_a_parser_that_runs_away_or_crashes_fails_alone(monkeypatch, setting, value, message):
    monkeypatch.setattr(child, setting, value)
    with pytest.raises(Invalid, match=message):
        read_document(pdf(["Words."] * 300), "a.pdf")


def test_a_parser_is_given_no_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hush")
    telling = "import json, os; print(json.dumps(' '.join(os.environ)), end='')"
    monkeypatch.setattr(child, "_START", telling)
    with pytest.raises(Invalid, match="PATH") as told:
        read_document(pdf(["Words."]), "a.pdf")
    assert "OPENAI_API_KEY" not in str(told.value)
