"""A text under revision: its edits, and what depends on what."""
