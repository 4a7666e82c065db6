"""What a user keeps across sessions: lessons, and each model's track record."""
