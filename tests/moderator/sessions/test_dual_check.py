import io
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook, load_workbook

from tests.support.checks import reply
from tests.support.jobs import run_jobs


@pytest.fixture
def url(owner, keyed):
    """A workbook whose one row is open. It is behind a cover sheet, and starts in column B."""
    book = Workbook()
    book.active.append([None, "Code", "Note", "Day"])
    book.active.append([None, "007", "<script>1</script>", date(2026, 3, 1)])
    cover = book.create_sheet("Cover", 0)
    cover["A1"], cover["A2"] = "An export", "Made today"
    book.save(file := io.BytesIO())
    table = SimpleUploadedFile("codes.xlsx", file.getvalue())
    answers = {"Ada": "=cmd()", "Ben": "0012", "Cy": "<i>13</i>"}
    keyed.script = lambda call: call.finish(reply(answers[call.seat]))
    form = {"format": "dual_check", "question": "Which?", "table": table}
    url = owner.post("/sessions/start", form)["HX-Redirect"]
    run_jobs()
    return url


def test_cells_stay_text_in_every_export_and_for_the_owner_alone(owner, outsider, url):
    sheet = load_workbook(io.BytesIO(owner.get(f"{url}export.xlsx").content)).active
    cells = {name.value: cell for name, cell in zip(*sheet.rows, strict=True)}
    assert list(cells)[:3] == ["Row in the file", "Code", "Note"]
    texts = [cells[name] for name in ("Code", "Day", "Ada’s answer", "Ben’s recount")]
    assert [cell.value for cell in texts] == ["007", "2026-03-01", "=cmd()", "0012"]
    assert {cell.data_type for cell in texts} == {"s"}
    assert "Ben: 0012 twice" in owner.get(f"{url}export.md").text
    for path in ("", "export.html", "dialogs/rows?page=1", "dialogs/check?line=2"):
        page = owner.get(url + path).text
        assert "&lt;script&gt;1" in page
        assert "<script>1" not in page
        assert outsider.get(url + path).status_code == 404
    assert "no such row" in owner.get(f"{url}dialogs/check?line=9").text
    assert outsider.post(f"{url}commands", {"type": "retry_rows"}).status_code == 404


def test_catching_up_on_a_table_counts_its_open_rows(owner, url):
    assert "no two seats agree: 1." in owner.get(f"{url}dialogs/catch-up").text


def test_catching_up_on_a_question_gives_each_answer_and_no_working(owner, keyed):
    keyed.script = lambda call: call.finish(f"Reasons: I counted.\nAnswer: {ord(call.seat[0])}")
    form = {"format": "dual_check", "question": "How many?"}
    url = owner.post("/sessions/start", form)["HX-Redirect"]
    run_jobs()
    page = owner.get(f"{url}dialogs/catch-up").text
    assert all(each in page for each in ("Ada</a> 65", "Cy</a> 67", "No two seats agree."))
    assert "I counted" not in page
