"""Who does what, where and when. Pure and deterministic: no I/O, no clock, no chance."""
