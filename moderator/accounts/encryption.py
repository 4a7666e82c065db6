"""Secrets that Moot must be able to read back."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(encrypted: str) -> str:
    """Empty if it was stored under another secret key."""
    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        return ""


def _cipher() -> Fernet:
    secret = salted_hmac("moot.endpoint-keys", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(secret))
