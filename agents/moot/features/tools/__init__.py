"""Tools that a seat may call during its turn."""
