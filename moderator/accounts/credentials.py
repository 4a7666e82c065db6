"""Checking a password, an email address or a key that someone typed."""

import re
from collections.abc import Mapping

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from moot.core.errors import Invalid


def new_password(form: Mapping[str, object]) -> str:
    password = str(form.get("password", ""))
    if password != form.get("again"):
        raise Invalid("The two passwords differ.")
    if len(password) > 1000 or "\0" in password:
        raise Invalid("A password may have up to 1,000 ordinary characters.")
    try:
        validate_password(password)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    return password


def checked_email(typed: str) -> str:
    """It may be empty."""
    return typed.strip() and email_address(typed.strip())


def email_address(text: str) -> str:
    try:
        validate_email(text if len(text) <= 254 and text.isprintable() else "")
    except ValidationError:
        raise Invalid("The email address should look like name@example.com.") from None
    return text


def check_key(key: str) -> None:
    """It goes in a header, and may be empty."""
    if not re.fullmatch(r"[!-~]{0,2000}", key):
        raise Invalid("The key has a space or an unusual character in it. Copy it again.")
