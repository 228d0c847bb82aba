"""How numbers read in sentences."""

from eegleak.files import Json


def number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")


def interval(bounds: list[float] | None) -> str:
    return "–" if bounds is None else f"{number(bounds[0])} to {number(bounds[1])}"


def with_interval(estimate: Json | None, note: str = "") -> str:
    if estimate is None:
        return "–"
    details = [f"95% CI {interval(estimate['ci'])}"] if estimate["ci"] else []
    details += [note] if note else []
    return number(estimate["value"]) + (f" ({'; '.join(details)})" if details else "")
