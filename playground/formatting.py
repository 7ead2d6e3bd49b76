"""Numbers as people write them: 3,600 and 7.4G, never 3.6e+03."""

import math

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SIZES = ("B", "kB", "MB", "GB", "TB")


def significant(value: float, digits: int = 3, plus: bool = False) -> str:
    """Rounded to so many digits. Only the very large and the very small get a power of ten."""
    sign = "−" if value < 0 else "+" * plus
    if not math.isfinite(value):
        return "–" if math.isnan(value) else f"{sign}∞"
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    power = int(exponent)
    if not -6 < power < 9:
        return f"{sign}{float(mantissa):g}×10{str(power).translate(_SUPERSCRIPT)}"
    decimals = max(0, digits - 1 - power)
    text = f"{float(f'{mantissa}e{power}'):,.{decimals}f}"
    return sign + (text.rstrip("0").rstrip(".") if decimals else text)


def percent(share: float, decimals: int = 1) -> str:
    return f"{share:.{decimals}%}"


def short(count: int) -> str:
    """Such as 950, 12.3k or 7.4G."""
    return "".join(_in_thousands(count, ("", "k", "M", "G", "T")))


def file_size(size: int) -> str:
    """Such as 11.8 MB, from a number of bytes."""
    return " ".join(_in_thousands(size, _SIZES))


def _in_thousands(count: int, units: tuple[str, ...]) -> tuple[str, str]:
    rounded = int(float(f"{count:.3g}"))  # first, so that 999,900 is 1M and not 1,000k
    step = min((len(str(rounded)) - 1) // 3, len(units) - 1)
    return significant(rounded / 1000**step), units[step]
