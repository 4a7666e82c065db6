"""The rules of each kind of meeting. Formats never import each other."""
