"""A review: a document is attacked, defended and edited."""
