"""Sessions as logs: the events, the state they fold to, and the loop that plans. No I/O."""
