"""The result in a few lines, for the terminal."""

import textwrap

from eegleak.core.files import Json
from eegleak.core.wording import number


def score_of(summary: Json, classifier: str, protocol: str, subset: str = "all") -> Json:
    """An entry of `scores`, or an empty one where that was not run."""
    wanted = subset, protocol, classifier
    matches = (
        s for s in summary["scores"] if (s["subset"], s["protocol"], s["classifier"]) == wanted
    )
    return next(matches, {})


def comparison(summary: Json, subset: str = "all") -> list[Json]:
    """Each classifier's balanced accuracy under the two protocols, and the difference."""
    rows = []
    for classifier in summary["settings"]["classifiers"]:
        known, new = (
            score_of(summary, classifier, protocol, subset).get("balanced_accuracy")
            for protocol in ("random_window", "subject_held_out")
        )
        gap = None if known is None or new is None else known - new
        if known is not None or new is not None:
            rows.append({"classifier": classifier, "known": known, "new": new, "gap": gap})
    return rows


def headline(summary: Json) -> str:
    data, rows = summary["data"], comparison(summary)
    width = max([10, *(len(row["classifier"]) for row in rows)])
    lines = [
        f"{summary['settings']['name']}{' (SIMULATED data)' if data['simulated'] else ''}: "
        f"{data['subjects']} subjects, {data['windows']:,} windows. Balanced accuracy, "
        f"chance {number(1 / len(data['classes']))}:",
        "",
        f"{'classifier':{width}}  random windows  new people     gap",
        *(
            f"{row['classifier']:{width}}  {number(row['known']):>14}  {number(row['new']):>10}  "
            f"{number(row['gap']):>6}"
            for row in rows
        ),
    ]
    if "script" in summary:
        lines += ["", textwrap.fill(summary["script"]["text"], 100)]
    for entry in summary.get("verdict", ()):
        lines += ["", textwrap.fill(entry["text"], 100)]
    if codes := dict.fromkeys(finding["code"] for finding in summary["findings"]):
        lines += ["", f"Findings about the data, explained in the report: {', '.join(codes)}"]
    return "\n".join(lines)
