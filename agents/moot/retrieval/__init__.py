"""Finding passages in documents, by keyword and by meaning."""
