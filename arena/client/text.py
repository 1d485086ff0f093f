"""A server's words, made safe to show."""

import unicodedata

_JOINERS = "\u200c\u200d"  # invisible, but part of some scripts and emoji
_CONTROLS = ("Cc", "Cf", "Cs", "Zl", "Zp")


def plain(text: str | None) -> str:
    """One line, with nothing in it that a terminal would act on."""
    return "".join(
        " " if unicodedata.category(each) in _CONTROLS and each not in _JOINERS else each for each in text or ""
    )


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f} ms"
