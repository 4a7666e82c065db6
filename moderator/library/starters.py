"""The policies that everyone has. One of a user's own with the same name takes its place."""

from moot.features.policies.policy import Policy

STARTERS = (
    Policy(
        name="Honest claims",
        rules=(
            "Do not present a guess, a forecast or an opinion as an established fact.",
            "Give the source of any figure that matters, or call it an estimate.",
            "Do not promise a result that nobody can guarantee.",
            "State an opposing view as its holders would, before answering it.",
        ),
    ),
    Policy(
        name="Respect and privacy",
        rules=(
            "Criticise arguments, never the character or intelligence of those who make them.",
            "Do not generalise about people by their origin, faith, sex, age or disability.",
            "Do not reveal a private person’s health, finances, address or contact details.",
        ),
    ),
)
