# Names and helpers that the stages share.

import re
import shutil

from eegleak.analyses.ladder import draws_of
from eegleak.models.catalogue import cost_of
from eegleak.models.costs import DRAWS
from eegleak.runner import dispatch
from eegleak.runner import lifecycle
from eegleak.runner.digests import code_digest
from eegleak.runner.jobs import job
from eegleak.runner.plan import COMPARED
from eegleak.core.paths import native_path

RUN = lifecycle.plan_run(workflow, config)
PLAN = RUN.plan
SETTINGS = PLAN.settings
RESULTS, WORK, LOGS = PLAN.results, PLAN.work, PLAN.logs
COHORT = {"cohort_table": f"{WORK}/cohort.parquet", "cohort_description": f"{WORK}/cohort.json"}
NAMED = {path for _, path in PLAN.named_files()}
FOLDS = SETTINGS.protocols.subject_held_out.folds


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


def work(params, input, output, log, threads=1):
    dispatch.dispatch(params.job, input, output, str(log[0]), RESULTS, threads)


def tracked(files):
    """Files that a job opens by itself. Its record has their content, so times do not count."""
    expected = [file for file in files if PLAN.is_made_here or file in NAMED or file.exists()]
    # Snakemake would read braces in a name as a wildcard.
    return [ancient(name) for name in map(str, expected) if not {"{", "}"} & set(name)]


def after(check):
    """An input that a job only waits for. That the check runs again reruns nothing."""
    return {"after": ancient(str(check))}


def model_inputs(wildcards):
    kind = PLAN.models[wildcards.classifier].input
    inputs = COHORT | after(rules.size_check.output.result)
    if kind == "features":
        return inputs
    return inputs | {"cohort_array": f"{WORK}/{kind}.bin", "cohort_header": f"{WORK}/{kind}.json"}


def fitted_ahead(fold_rule, folds, is_analysis=False):
    """The files of a slow model's jobs by fold. A cheap model has none, and fits in one job."""

    def files(wildcards):
        name = wildcards.classifier
        cost = cost_of(SETTINGS, name)
        is_run = not is_analysis or name in SETTINGS.refit_anyway
        is_split = cost == "dear" or (cost == "prohibitive" and is_run)
        shares = range(folds(wildcards) * is_split)
        return [fold_rule.output.fitted.format(**wildcards, fold=fold) for fold in shares]

    return files


def fold_job(wildcards, of, parts, also, **settings):
    """The job that fits one of the `parts` for the module `of`, which takes these settings."""
    code = code_digest(of, tuple(settings.pop("unused", ()))) + also
    share = {"part": int(wildcards.fold), "parts": parts}
    return job("evaluation.by_fold", of=of, also=code, **share, **settings)


def balancing(wildcards):
    protocol = {"protocol": wildcards.protocol, "options": PLAN.options(wildcards.protocol)}
    return PLAN.refitting(wildcards.classifier, "balanced") | protocol


def drawing(wildcards):
    draw, crossed = int(wildcards.part), SETTINGS.protocols.stimulus_held_out
    return PLAN.refitting(wildcards.classifier, "ladder") | {
        "folds": FOLDS,
        "draw": draw,
        **({"stimulus_folds": crossed.folds} if crossed else {}),
        "is_asked_for": draw >= DRAWS["dear"] and SETTINGS.repeats is not None,
    }


def model_threads(wildcards):
    return SETTINGS.network_threads if PLAN.models[wildcards.classifier].input == "raw" else 1


def for_each_evaluation(pattern, protocols=None):
    return [
        pattern.format(protocol=protocol, classifier=classifier)
        for classifier in PLAN.models
        for protocol in PLAN.protocols_of(classifier)
        if protocol in (protocols or PLAN.protocols)
    ]


def memory(base_mb, times_input=0):
    """Memory from the size of the inputs, doubled on each retry."""

    def megabytes(wildcards, input, attempt):
        return int(base_mb + times_input * input.size_mb) * 2 ** (attempt - 1)

    return megabytes


def model_memory(wildcards, input, attempt):
    """Parquet grows when read and copied by fold. The network reads its windows in batches."""
    if wildcards.classifier == "cnn":
        return 2500 * 2 ** (attempt - 1)
    is_features = PLAN.models[wildcards.classifier].input == "features"
    return memory(1200, 12 if is_features else 5)(wildcards, input, attempt)


def slowest_first(wildcards):
    """A long job that starts last would leave the other cores idle."""
    is_slow = cost_of(SETTINGS, wildcards.classifier) in ("dear", "prohibitive")
    return 2 * is_slow + (wildcards.get("protocol") == "random_window")


def unless_outside(files):
    """Without a file from elsewhere, a job does not run the code that reads one."""
    return [] if files else ["evaluation.outside"]


def minutes(first):
    return lambda wildcards, attempt: first * 2 ** (attempt - 1)


def protocol_gpus(wildcards):
    device = PLAN.models[wildcards.classifier].params.get("device")
    has_one_here = RUN.call.is_local and shutil.which("nvidia-smi") is not None
    return int(device == "cuda" or (device == "auto" and has_one_here))


def gpus(wildcards, left_out=("prohibitive",)):
    """For an analysis that refits. Where it is left out for its cost, its job only says so."""
    name = wildcards.classifier
    is_fitted = name in SETTINGS.refit_anyway or cost_of(SETTINGS, name) not in left_out
    return is_fitted * protocol_gpus(wildcards)


def unless_split(gpus_of):
    """A job that only joins the folds needs no GPU."""
    return lambda wildcards, input: 0 if input.get("fitted") else gpus_of(wildcards)


def permutation_gpus(wildcards):
    return gpus(wildcards, left_out=("prohibitive", "dear"))


def download(input, output, log):
    dispatch.dispatch(
        job("sources.download", url=PLAN.dataset.url), input, output, str(log[0]), RESULTS
    )


def channel_plan(wildcards):
    """Under `bad_channels: error` everyone keeps their own channels, so one subject's change
    reruns no other."""
    plan = rules.survey.output.plan
    return after(plan) if SETTINGS.bad_channels == "error" else {"plan": plan}


def of_subjects(pattern):
    return [pattern.format(subject=stem) for stem in PLAN.recordings]


def cohort_parts(wildcards):
    if PLAN.is_table:
        return {"features": [f"{WORK}/table.parquet"], "notes": [f"{WORK}/table.json"]}
    return {
        "features": of_subjects(rules.features.output.features),
        "notes": of_subjects(rules.preprocess.output.notes),
        "survey": rules.survey.output.survey,
    }


def stacked_parts(wildcards):
    parts = {"epochs": of_subjects(rules.preprocess.output.epochs)}
    if wildcards.kind == "covariances":
        parts["covariances"] = of_subjects(rules.covariances.output.covariances)
    return parts


def for_each_draw(pattern):
    return [
        pattern.format(classifier=classifier, part=draw)
        for classifier in PLAN.models
        for draw in draws_of(SETTINGS, classifier)
    ]


def real_cohort(wildcards):
    if not (real := cases.real_data(wildcards.case)):
        return {}
    folder = native_path(getattr(SETTINGS.validation, real))
    return {name: str(folder / "work" / Path(file).name) for name, file in COHORT.items()}
