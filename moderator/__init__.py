"""The web app and the command line. Its Python names are private: see docs/api.md."""
