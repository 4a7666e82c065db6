"""Past sessions: the list, exports and imports."""
