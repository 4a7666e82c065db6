"""Users, tokens, keys and endpoints."""
