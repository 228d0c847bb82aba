"""Before the models start, say how long they will take and how to shorten that."""

import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from eegleak.core.files import Json, read_json
from eegleak.core.wording import in_words
from eegleak.models.catalogue import cost_of
from eegleak.runner import dispatch
from eegleak.runner.jobs import job
from eegleak.runner.plan import Plan
from eegleak.runner.records import Request

# The jobs whose results the trial fits read.
NEEDED_FIRST = ("evaluation.size_check", "evaluation.export_folds", "features.stack")
WORTH_SAYING_SECONDS = 15
WORTH_TIMING_WINDOWS = 1_000
WIDTH = 100


def forecast(plan: Plan, requests: list[Request], cores: int) -> str:
    """For the jobs that are about to run. It is empty if they are quick."""
    jobs = [entry for request in requests if (entry := _timed(plan, request))]
    if not jobs:
        return ""
    with tempfile.TemporaryDirectory() as folder:
        result, log = Path(folder, "forecast.json"), f"{plan.logs}/forecast.log"
        asked = job("evaluation.forecast", jobs=jobs)
        failed = dispatch.ask(Request(asked, {}, {"result": str(result)}, plan.results, log))
        return "" if failed else in_sentences(plan, cores, **read_json(result))


def in_sentences(plan: Plan, cores: int, seconds: dict[str, Json], longest_job: float) -> str:
    totals = {name: sum(parts.values()) for name, parts in seconds.items()}
    whole = max(sum(totals.values()) / cores, longest_job)
    if whole < WORTH_SAYING_SECONDS:
        return ""
    each = "; ".join(f"{name} {duration(own / cores)}" for name, own in totals.items())
    each = f" ({each})" if len(plan.models) > 1 else ""
    text = (
        f"On {'1 core' if cores == 1 else f'{cores} cores'}, the models will take roughly "
        f"{duration(whole)}{each}. To shorten that: "
        f"{'; or '.join(_remedies(plan, seconds, max(totals, key=totals.__getitem__)))}. "
        "If you stop the run, finished jobs are kept."
    )
    return textwrap.fill(text, WIDTH) + "\n"


def duration(seconds: float) -> str:
    if seconds < 5:
        return "a few seconds"
    if seconds < 90:
        return f"{5 * round(seconds / 5)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 90 * 60 else f"{seconds / 3600:.0f} hours"


def _remedies(plan: Plan, seconds: dict[str, Json], slowest: str) -> Iterator[str]:
    settings, parts = plan.settings, seconds[slowest]
    dearest = max(parts, key=parts.__getitem__)
    if dearest == "nulls":
        yield f"lower permutations from {settings.permutations}"
    elif dearest == "ladder" and settings.repeats != 1:
        yield "set repeats: 1"
    elif dearest == "protocols":
        yield "ask for fewer splits or folds under protocols"
    elif dearest in settings.analyses:
        yield f"remove {dearest} from analyses"
    if slowest in ("svm", "forest") and "boosting" not in plan.models and plan.windows() > 10_000:
        yield f"name boosting in place of {slowest} under {settings.models_key}"
    elif others := [name for name in plan.models if name != slowest]:
        yield f"keep only {in_words(others)} under {settings.models_key}"
    yield "use more cores"


def _timed(plan: Plan, request: Request) -> Json | None:
    """What the forecast needs of a job that fits a model."""
    settings, inputs = request.job["settings"], request.inputs
    if "classifier" not in settings or "imported" in settings or inputs.get("fitted"):
        return None
    name = settings["classifier"]["name"]
    # On so few windows a trial would be a whole fit, which only a slow built-in model is worth.
    is_slow = name in plan.settings.built_in and cost_of(plan.settings, name) != "cheap"
    if plan.left_out(name) or (plan.windows() < WORTH_TIMING_WINDOWS and not is_slow):
        return None
    # The request was made before the cohort, and so may know an earlier one's size.
    current = {"classifier": plan.fitting(name)["classifier"]}
    return {
        "task": request.job["task"],
        "analysis": (request.job["analysis"] or {}).get("analysis", "protocols"),
        "arguments": request.arguments() | current,
    }
