"""The fonts that a figure's text needs."""

from functools import cache

from matplotlib import font_manager

from peviz.errors import InputError
from peviz.i18n import CHINESE_FONTS, NO_CHINESE_FONT, tr

# It comes with matplotlib, so a figure looks the same on every machine.
_MAIN = "DejaVu Sans"


def families_for(text: str) -> list[str]:
    """Font families that between them have every character."""
    families, missing = [_MAIN], _missing(set(text), _MAIN)
    for refresh in (False, True):
        if missing and refresh:
            _find_new_fonts()
        installed = sorted({font.name for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name})
        for family in sorted(installed, key=lambda name: (*CHINESE_FONTS, name).index(name)) if missing else ():
            if (left := _missing(missing, family)) != missing:
                families.append(family)
                missing = left
            if not missing:
                break
    if any("\u4e00" <= letter <= "\u9fff" for letter in missing):
        raise InputError(NO_CHINESE_FONT)
    if missing:
        raise InputError(tr("No installed font can draw “{text}” in a figure.", text="".join(sorted(missing))[:20]))
    return families


def _missing(letters: set[str], family: str) -> set[str]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
        font = font_manager.get_font(path)
    except (OSError, RuntimeError, ValueError):
        return letters
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


@cache
def _find_new_fonts() -> None:
    """matplotlib's list of fonts dates from its first run, which may be before a Chinese font was installed."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        try:
            font_manager.fontManager.addfont(path)
        except (OSError, RuntimeError, ValueError):
            continue
