"""One runner for each kind of step. All of the engine's I/O starts here."""
