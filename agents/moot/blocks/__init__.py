"""What formats are made of. A block gives the next move, or None once its part is over."""
