#!/usr/bin/env python
"""Django's own commands."""

import os
import sys

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moderator.config.settings")
    try:
        from django.core.management import execute_from_command_line
    except ImportError:
        sys.exit("Run `make run` once, then `source .venv/bin/activate`.")
    execute_from_command_line(sys.argv)
