"""Keeping users' text as text."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula; numbers stay."""
    if not text.lstrip("'").startswith(_FORMULA_STARTS):
        return text
    try:
        float(text)
    except ValueError:
        return f"'{text}"
    return text


def from_spreadsheet_safe(text: str) -> str:
    """Undo `spreadsheet_safe`."""
    return text[1:] if text.startswith("'") and spreadsheet_safe(text[1:]) == text else text
