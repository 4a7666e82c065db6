"""What says whether a debate is getting anywhere, and how well it is being argued."""
