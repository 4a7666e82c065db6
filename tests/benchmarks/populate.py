"""Fills the database in the environment with scripted debates. It prints the long one's id."""

import os
import random
import sys
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import django

from tests.support.debates import Debate
from tests.support.table import Table

_RANDOM = random.Random(5)
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
_INVENTED = {"".join(_RANDOM.choices(_SYLLABLES, k=_RANDOM.randint(2, 4))) for _ in range(60_000)}
WORDS = ["the", "and", "cost", "café", *_RANDOM.sample(sorted(_INVENTED), 40_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(words):
    drawn = (_RANDOM.choices(WORDS, cum_weights=_ZIPF, k=15) for _ in range(words // 15))
    return " ".join(f"{' '.join(sentence).capitalize()}." for sentence in drawn)


def debate(number):
    """Six turns of 150 words and a conclusion. One in three still waits for its approval."""
    began = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=50 * number)
    table = Table(question=prose(15), model=f"test:{number % 5}", now=began)
    while table.asked != ["Clerk"]:
        table.report(table.calls[0], prose(150))
    table.reply("Clerk", f"Answer: {prose(15)}\nReasons: {prose(90)}\nDissent: {prose(45)}")
    table.do("set_tags", tags=[f"team {number % 20}"])
    if number % 3:
        table.do("approve", decision="d1")
    return table


def long_debate():
    """300 turns, with the instruments on and changes of mind throughout."""
    table = Debate(rounds=150, stop_early=False, models={"test:one": {"context": 10**6}})
    for number in range(150):
        table.round(90, 30 if number % 10 else 60, texts=[prose(150), prose(150)])
    return table.play()


def main(count):
    os.environ["DJANGO_SETTINGS_MODULE"] = "moderator.config.settings"
    django.setup()
    from django.db import transaction

    from moderator.accounts.tokens import owner
    from moderator.history.summaries import summarise
    from moderator.sessions.submit import create
    from moot.core.engine import Change

    def keep(table):
        session = create(Change(table.state, table.records), owner=user)
        summarise(session, table.state)
        return session

    user = owner()
    for first in range(1, count, 100):
        with transaction.atomic():
            for number in range(first, min(first + 100, count)):
                keep(debate(number))
    print(keep(long_debate()).pk)


if __name__ == "__main__":
    main(int(sys.argv[1]))
