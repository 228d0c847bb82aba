"""What every page's templates can use."""

from pathlib import Path

import jinja2

from eegleak.core import wording
from eegleak.drawing import style


def templates(folder: Path) -> jinja2.Environment:
    """Finds the templates in `folder` and the shared ones. Whatever they print is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), folder]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": wording.number,
        "amount": wording.amount,
        "interval": wording.interval,
        "with_interval": wording.with_interval,
        "p_value": wording.p_value,
        "in_words": wording.in_words,
        "counted": wording.counted,
        "count": "{:,.0f}".format,
        "plain": "{:g}".format,
        "percent": wording.percent,
        "protocol": style.PROTOCOL_NAMES.get,
    }
    environment.tests["above_zero"] = lambda part: bool(part and part.ci and part.ci[0] > 0)
    environment.tests["below_zero"] = lambda part: bool(part and part.ci and part.ci[1] < 0)
    return environment
