from playwright.sync_api import expect

from tests.support.browser import button, fill_in
from tests.support.committees import EXAMPLES, script


def test_from_the_papers_to_a_memo_a_fork_and_the_outcome(page, provider):
    provider.script = script
    page.get_by_role("link", name="trading desk").click()
    page.get_by_role("link", name="Trading desk Four analysts").click()
    expect(page.get_by_label("Technical’s model")).to_be_attached()
    page.get_by_role("link", name="Committee Bull").click()
    page.get_by_label("What should the committee decide?").fill("Own Puffin Ferries?")
    page.get_by_label("Reports and news").set_input_files(EXAMPLES / "ferries.md")
    expect(page.locator("[type=file][name=evidence]")).to_have_count(1)
    page.get_by_label("Price history").set_input_files(EXAMPLES / "ferries.csv")
    page.get_by_label("As of").fill("2025-03-31")
    page.locator("#options > summary").click()
    page.get_by_label("Private beliefs").select_option("off")
    page.get_by_label("Bear’s model").fill("manual")
    page.get_by_label("Bear’s model").blur()
    expect(page.locator("#estimate")).to_contain_text("manual")
    page.get_by_label("Bear’s model").clear()
    button(page, "Convene").click()

    expect(page.locator("#d1")).to_be_attached()
    page.get_by_role("link", name="Talk", exact=True).click()
    page.get_by_role("link", name="Memo", exact=True).click()
    stage = page.locator("#stage")
    expect(stage.get_by_role("heading", name="Map of disputes")).to_be_in_viewport()
    memo = stage.get_by_role("region", name="The memo")
    expect(memo).to_contain_text("Bear rated it Sell")
    expect(stage.locator("section").first).to_contain_text("Is any of the debt hedged?")
    expect(page.locator("#t2 .flag")).to_contain_text("we may breach our covenants")
    expect(page.locator("#digest")).to_contain_text("Bear Sell")
    memo.locator(".cite").click()
    expect(page.locator(".page mark")).to_have_text("Revenue rose 11% to 482 million")
    page.keyboard.press("Escape")
    assert not any("lost the northern" in call.text for call in provider.calls)

    button(memo, "Approve").click()
    button(page, "Record what happened").click()
    page.get_by_role("combobox", name="How it turned out").select_option("badly")
    fill_in(page, "Record it", text="It lost the licence.")
    expect(page.locator("body")).to_contain_text("Price the licence risk.")
    for kind in ("md", "html"):
        text = page.request.get(stage.locator(f"a[href*='{kind}']").evaluate("a => a.href")).text()
        assert text.index("Bear fears the debt") < text.index("Add a little")
        assert "Is any of the debt hedged?" in text

    button(stage, "Fork with another assumption").click()
    fill_in(page, "Fork", instruction="Rates stay high.")
    expect(stage.locator(".answer")).to_have_text("Underweight")
    page.get_by_role("link", name="Compare side by side").click()
    expect(page.locator(".answer")).to_have_text(["Overweight", "Underweight"])
    page.locator(".cite").last.click()
    expect(page.locator(".page .cited")).to_contain_text("Revenue rose 11%")
