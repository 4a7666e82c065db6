"""A trip: four seats plan it from offers, and code checks every plan."""
