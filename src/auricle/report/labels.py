"""Numbers as the figures and the pages word them."""

from auricle.core import Floats

NAMED_ANGLES = {-180: "down", -90: "back", 0: "up", 90: "front", 180: "down"}


def weight(sd: float) -> str:
    return f"{sd:+g} sd".replace("-", "−") if sd else "mean"


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0 < share < 1e-5:
        number = "under 0.001"
    elif 0.995 <= share < 1 - 1e-9:
        number = f"{min(100 * share, 99.9):.1f}"
    else:
        number = f"{100 * share:.{0 if share >= 0.0995 or not share else 1 if share >= 0.001 else 3}f}"
    return f"{number}\N{NO-BREAK SPACE}%"


def frequency(hertz: float) -> str:
    return f"{hertz / 1e3:.3g} kHz" if hertz >= 1e3 else f"{hertz:.0f} Hz"


def band(frequencies: Floats) -> str:
    return f"{frequency(frequencies[0])} to {frequency(frequencies[-1])}"


def direction(angle: float) -> str:
    """In the median plane."""
    degrees = round(angle)
    name = (
        NAMED_ANGLES.get(degrees) or f"{'front' if degrees > 0 else 'back'}, {'high' if abs(degrees) < 90 else 'low'}"
    )
    return f"{degrees}° ({name})".replace("-", "−")


def p_value(p: float) -> str:
    """With the digits that tell on which side of 0.05 it lies."""
    return f"{p:.2f}" if p >= 0.1 else f"{p:.3f}" if p >= 0.001 and abs(p - 0.05) >= 0.001 else f"{p:.4f}"
