"""The engine of Moot. Its Python names are private: docs/api.md lists what is public."""
