"""What Moot says of itself to other agents."""

from importlib.metadata import version
from typing import Any

from a2a import types
from a2a.server.request_handlers.response_helpers import agent_card_to_dict

VERSIONS = ("1.0", "0.3")  # of A2A, the preferred one first

_VERSION = version("moot")
_MODES = ["text/plain", "application/json"]
_ABOUT = (
    "Holds a meeting of AI models, chaired by a person. Send the question as text. A data part may "
    "add the keys of a Moot session file. The result comes with its dissent, and is only a "
    "proposal until a person approves it on the session’s page."
)
_SKILLS = {
    "council": (
        "Several models answer on their own, rank each other blind, and the Clerk sums up. "
        "Plain text gets this.",
        "Which queue should a team of three choose for 200 jobs a second?",
    ),
    "debate": (
        "Models take sides and rebut each other.",
        '{"format": "debate", "question": "Should we split the monolith?", "rounds": 2}',
    ),
    "review": (
        "A critic raises objections to a text or a diff, an author answers, and a verifier checks.",
        '{"format": "review", "document": {"name": "change.diff", "text": "…"}}',
    ),
}


def card(endpoint: str) -> dict[str, Any]:
    """With the fields that clients of version 0.3 look for, too."""
    bearer = types.HTTPAuthSecurityScheme(scheme="bearer", description="A Moot API token.")
    made = types.AgentCard(
        name="Moot",
        description=_ABOUT,
        version=_VERSION,
        supported_interfaces=[
            types.AgentInterface(url=endpoint, protocol_binding="JSONRPC", protocol_version=each)
            for each in VERSIONS
        ],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"token": types.SecurityScheme(http_auth_security_scheme=bearer)},
        security_requirements=[types.SecurityRequirement(schemes={"token": types.StringList()})],
        default_input_modes=_MODES,
        default_output_modes=_MODES,
        skills=[
            types.AgentSkill(
                id=name, name=name.capitalize(), description=about, tags=[name], examples=[example]
            )
            for name, (about, example) in _SKILLS.items()
        ],
    )
    return agent_card_to_dict(made)
