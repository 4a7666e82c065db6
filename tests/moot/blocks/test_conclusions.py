import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.blocks.conclusions import read_conclusion
from tests.support.table import Table


@pytest.mark.parametrize(
    "text",
    [
        "Answer: Yes.\nReasons: Cheap.\nDissent: Noise.",
        "**Answer:** Yes.\n\n**Reasons**: Cheap.\n\n**Dissent:**\nNoise.",
        "## Answer\nYes.\n## Reasoning\nCheap.\n### Remaining dissent:\nNoise.",
        "1. ANSWER： Yes.\n2. Reasons: Cheap.\n3. Dissent: Noise.",
        "Answer\r\nYes.\r\nReasons\r\nCheap.\r\nDissent\r\nNoise.",
        "Answer: Yes. Reasons: Cheap. Dissent: Noise.",
        '```json\n{"Answer": "Yes.", "reasons": "Cheap.", "dissent": "Noise."}\n```',
    ],
)
def test_headings_are_read_however_a_model_writes_them(text):
    assert read_conclusion(text) == {"answer": "Yes.", "summary": "Cheap.", "dissent": "Noise."}


@pytest.mark.parametrize(
    "text", ["The answer is not simple, for one reason: cost.", "See:\n```\nanswer: 42\n```"]
)
def test_plain_prose_becomes_the_summary_and_no_answer_is_made_up(text):
    assert read_conclusion(text) == {"answer": None, "summary": text, "dissent": None}


@given(st.lists(st.sampled_from(["Answer:", "Dissent", "**", "\n", "```", " ", ". ", "kept"])))
def test_no_text_is_dropped(pieces):
    found = read_conclusion("".join(pieces))
    assert "".join(filter(None, found.values())).count("kept") == pieces.count("kept")


@pytest.mark.parametrize("escape", [r"\u0000", r"\ud800"])
def test_a_conclusion_in_json_can_be_stored_whatever_it_escapes(escape):
    table = Table(rounds=1)
    table.play(until=lambda: table.asked == ["Clerk"])
    table.reply("Clerk", f'{{"answer": "Yes{escape}", "{escape}": ["{escape}"]}}')
    assert table.described["outcome"]["answer"] == "Yes\ufffd"
    assert table.refolded() == table.state
