# Inputs that rules find by their wildcards. Snakemake's style keeps functions apart from rules.

with lazy_imports():
    from eegleak.external.run import ExternalCohort


def external_cohort_in(input) -> ExternalCohort:
    return ExternalCohort(
        table=input.other,
        description=input.gathered,
        array=getattr(input, "other_array", None) or None,
        header=getattr(input, "other_header", None) or None,
    )


def of_external(file):
    """The external cohort's counterpart of a file of `stacked`."""
    return lambda w: file(w) and file(w).replace(WORK, OTHER.work, 1)


def of_draws(name):
    """The ladder's rules come later, so they are looked up when a job asks."""
    return lambda w: expand(
        getattr(rules.draw.output, name), **w, part=draws_of(SETTINGS, w.classifier)
    )


def claimed_so_far(wildcards):
    """What a claim finds in the data is said by the first model that tests it."""
    names = [*BY_COST[: BY_COST.index(wildcards.classifier) + 1], PLAN.first_model()]
    return [file for file in CLAIMED if Path(file).stem in names]


def of_protocols(pattern):
    return lambda w: expand(pattern, **w, protocol=PLAN.protocols_of(w.classifier))


def of_own_draws(pattern):
    return lambda w: expand(pattern, **w, part=draws_of(SETTINGS, w.classifier))


def kept_models(wildcards):
    """A slow model's jobs by fold keep what they fitted on the folds that hold people out."""
    folds = range(FOLDS if is_slow(wildcards) else 0)
    where = {"protocol": "subject_held_out", "classifier": wildcards.classifier}
    return expand(rules.evaluate_fold.output.result, **where, fold=folds)
