import pytest

from moderator.sessions.submit import delete_session
from moot.features.outcomes import Forecast, OutcomeRecorded


def outcome(*forecasts):
    made = [
        Forecast(
            seat="Ada",
            model=model,
            answer="<b>Yes</b>",
            confidence=confidence,
            right=right,
            brier=2 * (right - confidence) ** 2,
        )
        for model, confidence, right in forecasts
    ]
    return OutcomeRecorded(text="It is over.", went="mixed", forecasts=made)


def records(client):
    return client.get("/api/track-record").json()["items"]


def test_each_model_is_scored_on_a_session_s_latest_outcome(past, owner, outsider):
    first = past("Tram?", outcome(("a", 0.9, False), ("b", 0.6, True)))
    past(first, outcome(("a", 1.0, True), ("b", 0.6, False)))
    second = past("Roof?", outcome(("a", 0.5, False)))

    a, b = records(owner)

    assert [a[key] for key in ("forecasts", "right", "confidence", "brier")] == [2, 1, 0.75, 0.25]
    assert [(band["low"], band["right"]) for band in a["bands"]] == [(0.5, 0), (0.9, 1)]
    assert (b["right"], b["recent"][0]["session_id"]) == (0, str(first.pk))
    page = owner.get("/lessons").text
    assert f'href="{second.get_absolute_url()}"' in page
    assert 'points="50,0 100,100 "' in page
    assert "<b>" not in page
    assert records(outsider) == []
    assert "No forecasts to score yet" in outsider.get("/lessons").text

    delete_session(first, actor=owner.user)
    assert [record["forecasts"] for record in records(owner)] == [1]


@pytest.mark.parametrize(
    ("confidence", "results", "sentence"),
    [
        (0.9, "0000", "Too few"),
        (0.9, "11000", "Over-confident: it was 90% sure on average, and right 40%"),
        (0.8, "11100", "No clear sign"),
        (0.55, "11111111", "Under-confident"),
    ],
)
def test_the_sentence_claims_only_what_chance_cannot_explain(
    past, owner, confidence, results, sentence
):
    for result in results:
        past("Tram?", outcome(*[("a", confidence, result == "1")] * 3))
    assert records(owner)[0]["summary"].startswith(sentence)
