from playwright.sync_api import expect

from tests.support.browser import press


def test_an_unknown_price_is_never_shown_as_nothing_and_a_token_cap_goes_on(watch, provider):
    page = watch(budget={"usd": 2})
    panel = page.locator("#budget")
    expect(panel).to_contain_text("Cost unknown: Moot has no price for")
    expect(panel).not_to_contain_text("$0.00")

    press(page, "#notice", "Set a token cap")
    expect(page.locator("#dialog")).to_contain_text("a budget in dollars cannot be kept")
    press(page, "#dialog", "Set the budget")
    provider.call("Ada").finish("Build it.", usage=(1000, 200))
    expect(panel).to_contain_text("1,200 of 200,000 tokens")
    expect(panel).to_contain_text("The cap of $2.00 counts only models with a price.")
