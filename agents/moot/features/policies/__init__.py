"""Review by rule: checking a session against written policies."""
