"""Why a file cannot be read, in words for the person who brought it."""

from pathlib import PurePath

from moot.core.errors import Invalid

MAX_CHARACTERS = 12_000_000

_READABLE = "Moot reads PDF, DOCX, Markdown, LaTeX, text, HTML, CSV and XLSX."


def empty() -> Invalid:
    return Invalid("It is empty: there is no text in it.")


def encrypted() -> Invalid:
    return Invalid("It is encrypted. Save a copy without the password, and add that.")


def scanned() -> Invalid:
    return Invalid(
        "It is scanned: its pages are pictures, with no text layer. "
        "Run it through text recognition (OCR), and add the result."
    )


def corrupt() -> Invalid:
    return Invalid("It is corrupt, or was cut short. Save or download it again.")


def too_large(limit: str) -> Invalid:
    return Invalid(f"It is too large: {limit}. Split it into smaller files.")


def too_long() -> Invalid:
    return too_large(f"a file may hold at most {MAX_CHARACTERS // 10**6} million characters")


def other_kind(what: str, advice: str = _READABLE) -> Invalid:
    return Invalid(f"It is {what}, which Moot does not read. {advice}")


def not_text(name: str) -> Invalid:
    if PurePath(name).suffix.lower() in (".pdf", ".docx", ".xlsx"):
        return corrupt()
    return Invalid(f"It is not a kind of file that Moot reads. {_READABLE}")
