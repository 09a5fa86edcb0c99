"""Fonts for the characters that matplotlib's own lacks, such as those of Chinese names."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import FigureBase
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def cover(figure: FigureBase) -> None:
    """Let all of a figure's text fall back on installed fonts that have what its own lacks."""
    texts = figure.findobj(Text)
    if families := fallbacks((text.get_text(), text.get_fontproperties()) for text in texts):
        for text in texts:  # all, as a tick that is made later copies the first
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))


def fallbacks(texts: Iterable[tuple[str, font_manager.FontProperties]]) -> list[str]:
    """The installed families that have the characters which each text's own font lacks."""
    lacking: set[str] = set()
    for text, font in texts:
        if not text.isascii():
            own = _characters(font_manager.findfont(font))
            lacking |= {one for one in text if one.isprintable() and one not in own}
    return _families_with(frozenset(lacking))


@cache
def _families_with(wanted: frozenset[str]) -> list[str]:
    families = []
    while wanted:
        # Not matplotlib's list, which is cached and so misses a font that was installed since.
        path = max(_installed(), key=lambda one: len(wanted & _characters(one)), default="")
        if not wanted & _characters(path):
            break
        families.append(FT2Font(path).family_name)
        for one in _installed():  # each weight of that family
            if wanted & _characters(one) and FT2Font(one).family_name == families[-1]:
                font_manager.fontManager.addfont(one)
        wanted -= _characters(path)
    return families


@cache
def _installed() -> list[str]:
    return sorted(font_manager.findSystemFonts())


@cache
def _characters(path: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError):  # not a font that FreeType can read
        font = FT2Font(path)
        # Bitmaps cannot be scaled, and a font of last resort has only a box for each character.
        if font.scalable and "lastresort" not in font.family_name.lower().replace(" ", ""):
            return frozenset(map(chr, font.get_charmap()))
    return frozenset()
