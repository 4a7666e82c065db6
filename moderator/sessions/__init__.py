"""The log, the one write path, the work that it causes, and the ways to watch it."""
