from playwright.sync_api import expect

from tests.support.debates import OPTIONS, Seats
from tests.support.documents import pdf
from tests.support.evidence import TUNNEL, long_file

PAGES = ["The route follows the river.", "The line will cost 412 million in all."]


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_a_citation_opens_its_page_and_a_false_one_is_flagged(page, provider):
    page.get_by_label("What should they debate?").fill("Should we build the tram?")
    page.get_by_text("Evidence: files and links").click()
    page.get_by_label("Files").set_input_files(
        [upload("study.pdf", pdf(PAGES)), upload("a.txt", b"")]
    )
    seats = provider.script = Seats()
    seats.says = {
        "Ada": ['It "will cost 412 million" [S1.2].'],
        "Ben": [
            'It "will cost 412 million" [S1.2], and "will never pay for itself" [S1.2]. '
            "Who has 412 million for a line?"
        ],
    }
    page.get_by_role("button", name="Start the debate").click()

    expect(page.locator("#S2")).to_contain_text("empty")
    expect(page.locator("#t2 .flag")).to_contain_text("will never pay for itself")
    expect(page.locator("#t1 .statements")).to_contain_text("1 sourced · given all the evidence")
    expect(page.locator("#d1")).to_be_visible()
    page.locator("#t2 .cite.flagged").click()
    expect(page.get_by_role("dialog")).to_contain_text("These words are not here")
    page.keyboard.press("Escape")
    page.locator("#t2 .statements summary").click()
    page.locator("#t2 p", has_text="412 may come from").get_by_role("button").click()
    expect(page.locator(".page mark")).to_contain_text("The line will cost 412 million")
    page.keyboard.press("Escape")
    page.locator("#t1 .cite").click()
    expect(page.get_by_role("dialog")).to_contain_text("study.pdf, page 2")
    expect(page.locator(".page mark")).to_have_text("will cost 412 million")


def test_evidence_is_added_searched_and_given_to_the_seats(console, provider):
    page = console
    page.get_by_role("button", name="Add a file or a link").click()
    page.get_by_label("Files").set_input_files(upload("minutes.txt", long_file()["text"].encode()))
    page.get_by_role("button", name="Add", exact=True).click()

    page.locator("#search-evidence").click()
    page.get_by_label("Words, or a question").fill("zurich")
    expect(page.locator(".results mark")).to_have_text("Zurich")
    page.get_by_role("button", name="Give the best").click()
    expect(page.locator(".source .found")).to_contain_text("minutes.txt")
    provider.call("Ada").finish("Build it.")
    assert TUNNEL in provider.call("Ben").text


def test_a_gap_shows_its_search_and_what_changed(watch, provider):
    seats = provider.script = Seats()
    seats.builds["Ben"] = [5, 5, 85]
    page = watch(evidence=[long_file()], instruments="standard", options=OPTIONS)

    gap = page.get_by_role("region", name="A search of the evidence")
    expect(gap).to_contain_text("The tram pays for itself")
    expect(gap).to_contain_text("“tunnel overran” by Clerk")
    expect(gap).to_contain_text("Ben: “build” from 5% to 85%")
    gap.locator(".found button").first.click()
    expect(page.locator(".page .cited")).to_contain_text(TUNNEL)
    expect(page.locator("#d1")).to_be_visible()
