"""Cells of CSV and TSV in which text stays text, whatever opens the file."""

import re

# A lone sign, a run of hyphens and Penn's -LRB- are no formula. A cell that already starts with
# apostrophes gets one more, so that reading can take exactly one away.
_FORMULA = re.compile(r"'*(?!(?:[=+@]|-+|-[A-Z]+-)\Z)(?:\s*[=+\-@]|[\t\r])")
_SIGNED_NUMBER = re.compile(r"\s*[+-][.,]?\d[\d.,]*(?:[eE][+-]?\d+)?\s*")
FORMULA_SIGNS = "=+-@\t\r"


def protected(cell: str, *, is_text: bool = True) -> str:
    """With ' before what a spreadsheet would run. Unless `is_text`, a signed number is left."""
    is_safe = not _FORMULA.match(cell) or (not is_text and _SIGNED_NUMBER.fullmatch(cell))
    return cell if is_safe else f"'{cell}"


def unprotected(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def written(cell: str, separator: str = ",", *, is_text: bool = True) -> str:
    """Protected, and in quotes if it needs them."""
    cell = protected(cell, is_text=is_text)
    if '"' in cell or separator in cell or "\n" in cell or "\r" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell
