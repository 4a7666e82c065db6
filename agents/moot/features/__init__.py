"""Everything a session does beyond seats and turns. No I/O."""
