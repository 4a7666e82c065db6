"""Why an offer does not suit the travellers, whatever else is chosen."""

import re

from moot.formats.trip.offers import Offer
from moot.formats.trip.places import words
from moot.formats.trip.request import Request

UNKNOWN = "details unknown"  # the tag of a stay that a model came up with

_HOUSE_RULES = {
    "pets": "pets?|dogs?|cats?|animals",
    "parties": "party|parties",
    "smoking": "smoking|smokers?",
    "visitors": "visitors?|guests",
    "children": "child|children|kids?",
}
_AGE_LIMIT = re.compile(
    r" (?:no (?:children|kids)(?: under (\d+))?|(?:children|kids) not|adults only|ages? (\d+)) "
    r"|^ (1[268]|21) $"
)
_BARRIERS = re.compile(
    r" (?<!no )(stairs|steep|no lift|no elevator|not (?:wheelchair )?accessible|not step free) "
)


def objection(request: Request, offer: Offer) -> str | None:
    """A phrase that follows the offer's name, or None if it suits."""
    tags = [words(tag) for tag in offer.tags]
    if request.avoid:
        texts = [words(offer.name), words(offer.id), *(t for t in tags if not t.startswith(" no "))]
        for unwanted in request.avoid:
            if any(_mentions(text, unwanted) for text in texts):
                return f"is ruled out by “avoid {unwanted}”"
    for tag in tags:
        if request.children and (limit := _AGE_LIMIT.search(tag)):
            age = int((limit[1] or limit[2] or limit[3] or "18")[:3])
            if min(request.children) < age:
                return f"takes no children under {age}"
        if request.mobility and (barrier := _BARRIERS.search(tag)):
            return f"is marked “{barrier[1]}”"
    for diet in request.diet if offer.kind == "meal" else ():
        if {f" no{words(diet)}", f" not{words(diet)}"} & set(tags):
            return f"has nothing {diet}"
    for need in request.needs if offer.kind == "stay" and UNKNOWN not in offer.tags else ():
        if problem := _unmet(need, tags):
            return problem
    return None


def serves(offer: Offer, diets: tuple[str, ...]) -> bool:
    return all(any(words(diet) in words(tag) for tag in offer.tags) for diet in diets)


def _mentions(text: str, phrase: str) -> bool:
    stem = re.sub("^ (the|no|any) (?=.)", " ", words(phrase)).rstrip().removesuffix("s")
    stem = " flight" if stem in (" fly", " flying", " plane") else stem
    unspaced = (
        not phrase.isascii() and len(stem) > 1 and stem[1:] in text and " " not in text.strip()
    )
    return bool(stem) and (f"{stem} " in text or f"{stem}s " in text or unspaced)


def _unmet(need: str, tags: list[str]) -> str | None:
    """A house rule must not forbid it. Anything else must be among the stay's tags."""
    for rule, spellings in _HOUSE_RULES.items():
        if re.fullmatch(rf" (?:{spellings})(?: allowed| friendly)? ", words(need)):
            forbidden = any(
                re.match(rf" (non? (?:{spellings})|(?:{spellings}) (not|forbidden)) ", tag)
                for tag in tags
            )
            return f"allows no {rule}" if forbidden else None
    offered = any(_mentions(tag, need) for tag in tags if tag == words(need) or " no " not in tag)
    return None if offered else f"is not marked “{need}”"
