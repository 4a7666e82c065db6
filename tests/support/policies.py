"""A policy, and what a seat replies when it applies one."""

import json

POLICY = {"name": "Candour", "rules": ["Never promise a result.", "Do not insult anyone."]}


def opinion(*rules, quote="", reason="So it reads."):
    breaches = [{"rule": rule, "quote": quote} for rule in rules]
    verdict = "breach" if rules else "complies"
    return json.dumps({"reason": reason, "verdict": verdict, "breaches": breaches})


def at_odds(call):
    """A provider's script, in which the judge finds a breach and the challenger none."""
    if call.text.startswith("You are a judge"):
        call.finish(opinion(1, quote="Riders want it", reason="That is a <b>guarantee</b>."))
    else:
        call.finish(opinion(reason="Planners speak so of forecasts."))
