"""Picks the cards of an image's header that also hold for a beam on its grid."""

import re
import warnings

from astropy.io import fits

# These keywords describe the image's structure, its values, its time or its spectral axis.
_STALE = re.compile(
    r"SIMPLE|XTENSION|BITPIX|NAXIS\d*|EXTEND|[PG]COUNT|GROUPS|BLOCKED|INHERIT|EXT(NAME|VER|LEVEL)|HDU.*|END"
    r"|BSCALE|BZERO|BLANK|BUNIT|BTYPE|BMAJ|BMIN|BPA|CASAMBM|DATAM(IN|AX)|CHECKSUM|DATASUM|WSC.*"
    r"|Z(IMAGE|CMPTYPE|BITPIX|NAXIS\d*|TILE\d+|NAME\d+|VAL\d+|QUANTIZ|DITHER0|SIMPLE|TENSION|EXTEND|BLANK|.COUNT)"
    r"|ZHECKSUM|ZDATASUM|DATE.*|M?JD.*|TIME.*|OBSGEO-.|WCSAXES.?|FREQ|REST(FRE?Q|WAV).?|SPECSYS.?|SSYS.*|VELREF"
    r"|VELOSYS.?|ALTR(VAL|PIX)|ORIGIN|METAFITS|IMAGE|BEAM(MODL|NORM|TILE|GPS)|HISTORY|COMMENT|CONTINUE|"
)

# The groups of these patterns are the axes that a keyword of the world coordinate system (WCS) describes.
_AXIS_KEYWORDS = (
    re.compile(r"(?:CTYPE|CRVAL|CRPIX|CDELT|CUNIT|CROTA|CNAME|CRDER|CSYER)(\d+)[A-Z]?"),
    re.compile(r"(?:PC|CD)(\d+)_(\d+)[A-Z]?"),
    re.compile(r"(?:PC|CD)(\d{3})(\d{3})"),
    re.compile(r"(?:PV|PS)(\d+)_\d+[A-Z]?"),
)

_MODERN_NAMES = {"RADECSYS": "RADESYS", "EPOCH": "EQUINOX"}


def _is_kept(keyword: str) -> bool:
    axes = [int(axis) for pattern in _AXIS_KEYWORDS if (match := pattern.fullmatch(keyword)) for axis in match.groups()]
    return max(axes, default=0) <= 2 and not _STALE.fullmatch(keyword)


def _modern_keyword(keyword: str) -> str:
    """Return the standard's spelling of a keyword. Readers warn of the older ones, such as PC001002."""
    if match := re.fullmatch(r"(PC|CD)0+(\d)_?0+(\d)", keyword):
        return f"{match[1]}{match[2]}_{match[3]}"
    return _MODERN_NAMES.get(keyword, keyword)


def _repaired(card: fits.Card) -> fits.Card | None:
    """Return a card as the standard writes it, or None if it is damaged. A sound card keeps all its digits."""
    try:
        card.verify("silentfix+exception")
        if re.fullmatch(r"CUNIT[12]", card.keyword) and str(card.value).lower().startswith("deg"):
            return fits.Card(card.keyword, "deg")
        if (keyword := _modern_keyword(card.keyword)) != card.keyword:
            return fits.Card.fromstring(keyword.ljust(8) + card.image[8:])
        return card if "=" in card.image else None
    except (fits.VerifyError, ValueError):
        return None


def celestial_header(cards: list[str]) -> fits.Header:
    """Return an image's header with only its first two axes, and without the keywords that a beam would make stale."""
    header = fits.Header()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The image's own flaws are no concern of the beam's.
        original = fits.Header.fromstring("".join(cards))
        for card in original.cards:
            is_superseded = _MODERN_NAMES.get(card.keyword, "END") in original
            kept = _repaired(card) if _is_kept(card.keyword) and not is_superseded else None
            if kept is not None and kept.keyword not in header:
                header.append(kept)
    return header
