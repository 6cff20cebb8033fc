"""The font of exported figures.

matplotlib cuts the font down anew for every PDF. For DejaVu Sans, with its 6,000 glyphs, that is a third of the time
that a figure takes. So its Latin part is cut out once, and the whole font serves only other characters.
"""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.font_manager import fontManager

_LATIN = "DejaVuSans-Latin"
_CHARACTERS = "".join(map(chr, range(32, 127))) + "\u00b5\u00b7\u00b2\u00b1\u00d7\u2026\u2212"
_FAMILY_NAME, _POSTSCRIPT_NAME, _TYPOGRAPHIC_FAMILY_NAME = 1, 6, 16


@cache
def font_families() -> list[str]:
    """The families for matplotlib to try in turn. The first is in a temporary file until this process ends."""
    options = subset.Options(legacy_kern=True, notdef_outline=True, name_IDs=["*"])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with subset.load_font(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(text=_CHARACTERS)
        cutter.subset(font)
        # An SVG names a glyph by its font's name and its index, so the two fonts must not share a name.
        for record in font["name"].names:
            if record.nameID in (_FAMILY_NAME, _POSTSCRIPT_NAME, _TYPOGRAPHIC_FAMILY_NAME):
                record.string = _LATIN
        # A TemporaryDirectory would go as soon as a fork drops its exit handlers, which Python 3.13's do.
        folder = tempfile.mkdtemp(prefix="dse-font-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        font.save(path := Path(folder, "latin.ttf"))
    fontManager.addfont(path)
    return [_LATIN, "DejaVu Sans"]
