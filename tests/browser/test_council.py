from playwright.sync_api import expect

from tests.support.browser import button


def test_a_council_streams_side_by_side_and_shows_its_ranks(page, server, provider):
    page.goto(f"{server.url}/?format=council")
    page.locator("#ask [name=question]").fill("Tram or bus?")
    button(page, "Ask the council").click()
    calls = {seat: provider.call(seat) for seat in ("Ada", "Ben", "Cy", "Dee")}
    calls["Ada"].send("Reasons: Rails last.")
    expect(page.locator("#t1")).to_contain_text("Rails last.")
    assert page.locator("#t1").bounding_box()["y"] == page.locator("#t2").bounding_box()["y"]

    for seat, call in calls.items():
        call.finish(f"\nAnswer: {'<b>bus</b>' if seat == 'Dee' else 'tram'}")
    for seat in calls:
        provider.call(seat).finish("All are fine." if seat == "Cy" else "Ranking: B > A > C")
    provider.call("Clerk").finish("Answer: tram\nReasons: Everyone agrees.")

    ranks = page.get_by_role("region", name="Ranks")
    expect(ranks.get_by_role("row")).to_have_count(5)
    expect(ranks).to_contain_text("Cy’s ballot is spoiled")
    expect(page.locator("#d1")).to_contain_text("Dee: “<b>bus</b>”")
    expect(page.locator("#digest")).to_contain_text("Dee <b>bus</b>")
    expect(page.locator("#digest")).to_contain_text("2 different answers")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
