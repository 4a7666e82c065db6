import pytest

from moot.tools.toolbox import Server


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"command": ("desk", "--api-key", "hush-hush")}, "hush-hush"),
        ({"command": ("desk", "postgresql://ada:hush%2Bhush@db.test/desk")}, "hush+hush"),
        ({"url": "https://desk.test/mcp?apiKey=hush-hush&team=2"}, "hush-hush"),
        ({"secrets": {"A": "hush-hush", "B": "hush-hush-more"}}, "hush-hush-more"),
        ({"secrets": {"A": 'hush"hush'}}, 'hush\\"hush'),
    ],
)
def test_a_secret_is_blanked_wherever_it_was_given(settings, said):
    assert Server("desk", **settings).redact(f"The desk has {said}.") == "The desk has [secret]."
