# Names and helpers that the stages share. docs/code.md explains the parts of a rule.

import re
import shutil
import sys
from pathlib import Path

from eegleak.analyses.ladder import draws_of
from eegleak.files.paths import native_path
from eegleak.runner.calls import depending, lazy_imports
from eegleak.runner.data_plan import DataPlan
from eegleak.runner.main_run import plan_run
from eegleak.runner.plan import COMPARED, COSTS
from eegleak.validation import cases

with lazy_imports():
    from eegleak.cohort.loading import Cohort
    from eegleak.fitting import by_fold
    from eegleak.fitting.budget import Budget
    from eegleak.models.building import Classifier

RUN = plan_run(workflow, config)
PLAN, work, tracked = RUN.plan, RUN.work, RUN.tracked
SETTINGS = PLAN.settings
RESULTS, WORK, LOGS = PLAN.results, PLAN.work, PLAN.logs
FOLDS = SETTINGS.protocols.subject_held_out.folds
SIZE_CHECK = f"{WORK}/size_check.json"
FIRST = 10  # the priority of the jobs that every verdict waits for
BY_COST = sorted(
    PLAN.models,
    key=lambda name: (
        ["none", *COSTS].index(PLAN.entries[name].cost),
        not PLAN.entries[name].permutes_quickly,
    ),
)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    subject=one_of(PLAN.recordings),
    protocol=one_of(PLAN.protocols),
    classifier=one_of(PLAN.models),
    kind="raw|covariances",
    subset="all|balanced",
    part=r"\d+",
    fold=r"\d+",


# Inputs


def stamp(name, after=(SIZE_CHECK,)):
    """Reruns the jobs of this rule that are out of date. They start `after` those checks.

    Whatever builds on a job that waits for a check must wait for it too.
    """
    return lambda wildcards: RUN.stamp(getattr(rules, name), wildcards, after)


def recording_files(recordings, plan: DataPlan = PLAN):
    files = plan.files_of(recordings)
    return list(map(str, files)) if plan.is_made_here else tracked(files)


def stacked(suffix):
    """A file of a model's input, where that is not the table of features."""

    def file(wildcards):
        kind = PLAN.models[wildcards.classifier].input
        return [] if kind == "features" else f"{WORK}/{kind}.{suffix}"

    return file


COHORT = {"table": f"{WORK}/cohort.parquet", "description": f"{WORK}/cohort.json"}
MODEL_INPUT = {**COHORT, "array": stacked("bin"), "header": stacked("json")}


def cohort_in(input) -> Cohort:
    """From the inputs `COHORT` or `MODEL_INPUT`."""
    return Cohort(
        table=input.table,
        description=input.description,
        array=getattr(input, "array", None) or None,
        header=getattr(input, "header", None) or None,
    )


def refitting(wildcards, input) -> tuple[Cohort, Classifier, Budget]:
    """The first arguments of an analysis that refits a classifier."""
    name = wildcards.classifier
    return cohort_in(input), PLAN.classifier(name), PLAN.budget(name)


def is_left_out(name, costs=("prohibitive",)):
    """By an analysis that refits. Its job then only says so."""
    return PLAN.entries[name].cost in costs and name not in SETTINGS.refit_anyway


def fitted_ahead(fold_rule, folds, is_analysis=False):
    """The files of a slow model's jobs by fold. A cheap model has none, and fits in one job."""

    def files(wildcards):
        if not is_slow(wildcards) or (is_analysis and is_left_out(wildcards.classifier)):
            return []
        return expand(fold_rule.output.result, **wildcards, fold=range(folds(wildcards)))

    return files


def for_each_evaluation(pattern, protocols=PLAN.protocols):
    return [
        pattern.format(protocol=protocol, classifier=classifier)
        for classifier in PLAN.models
        for protocol in PLAN.protocols_of(classifier)
        if protocol in protocols
    ]


def for_each_draw(pattern):
    return [
        pattern.format(classifier=classifier, part=draw)
        for classifier in PLAN.models
        for draw in draws_of(SETTINGS, classifier)
    ]


def of_earlier_run(name):
    """A file of the real cohort, for a case of the validation that needs one."""

    def file(wildcards):
        key = cases.real_data(wildcards.case)
        return str(native_path(getattr(SETTINGS.validation, key)) / "work" / name) if key else []

    return file


def from_elsewhere(call, file):
    """Without a file from elsewhere, a job does not run the code that reads one."""
    return depending(call, reads=[file]) if file else depending(call, unused=["splits.outside"])


# Resources


def needs(minutes, mb=1000, times_input=0):
    """Time, and memory from the size of the inputs. Both double on each retry."""

    def megabytes(wildcards, input, attempt):
        base = mb(wildcards) if callable(mb) else mb
        factor = times_input(wildcards) if callable(times_input) else times_input
        return int(base + factor * input.size_mb) * 2 ** (attempt - 1)

    return {"mem_mb": megabytes, "runtime": lambda wildcards, attempt: minutes * 2 ** (attempt - 1)}


def fitting(minutes, left_out=("prohibitive",)):
    """The resources of a job that fits its classifier, unless that has a cost in `left_out`."""

    def times_input(wildcards):
        entry = PLAN.entries[wildcards.classifier]
        if entry.memory_mb:
            return 0
        return 12 if entry.input == "features" else 5  # Parquet grows when read

    def gpus(wildcards, input):
        if input.get("fitted") or is_left_out(wildcards.classifier, left_out):
            return 0
        device = PLAN.models[wildcards.classifier].params.get("device")
        return int(device == "cuda" or (device == "auto" and has_local_gpu()))

    mb = lambda wildcards: PLAN.entries[wildcards.classifier].memory_mb or 1200
    return {**needs(minutes, mb, times_input), "gpu": gpus}


def has_local_gpu():
    executor = workflow.executor_plugin
    return bool(executor and executor.common_settings.local_exec and shutil.which("nvidia-smi"))


def model_threads(wildcards):
    return SETTINGS.network_threads if PLAN.models[wildcards.classifier].input == "raw" else 1


def is_slow(wildcards):
    return PLAN.entries[wildcards.classifier].cost in ("dear", "prohibitive")


def slowest_first(wildcards):
    """For jobs that only the summary waits for. A long one that starts last leaves cores idle."""
    return 2 * is_slow(wildcards) + (wildcards.get("protocol") == "random_window") - 1000


def cheapest_first(wildcards):
    """For the jobs behind a verdict, so that each model's is known before the next one's.

    Rules without a priority have 0, so their short jobs come right after the first model's.
    """
    earlier = BY_COST[: BY_COST.index(wildcards.classifier)]
    return -sum(PLAN.entries[name].cost != "none" for name in earlier) or FIRST - 1
