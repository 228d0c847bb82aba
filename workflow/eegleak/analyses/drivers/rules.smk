with lazy_imports():
    from eegleak.analyses.drivers import compute as drivers


rule drivers:
    input:
        **MODEL_INPUT,
        masks=rules.folds.output.masks.format(protocol="subject_held_out"),
        kept=kept_models,
        stamp=stamp("drivers"),
    output:
        result=f"{WORK}/drivers/{{classifier}}.json",
    log:
        f"{LOGS}/drivers/{{classifier}}.log",
    priority: slowest_first
    threads: model_threads
    resources:
        **fitting(minutes=120, left_out=[]),
    params:
        job=lambda w, input, output: drivers.run(
            *refitting(w, input), input.masks, SETTINGS.bands, input.kept
        ),
    run:
        work(wildcards, input, output, params, log, threads)


rule identity_drivers:
    input:
        **COHORT,
        stamp=stamp("identity_drivers"),
    output:
        result=f"{WORK}/identity_drivers.json",
    log:
        f"{LOGS}/identity_drivers.log",
    resources:
        **needs(minutes=60, times_input=12),
    params:
        job=lambda w, input, output: drivers.of_identity(
            cohort_in(input), SETTINGS.bands, SETTINGS.seed
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["drivers"] = [
    *expand(rules.drivers.output.result, classifier=PLAN.models),
    rules.identity_drivers.output.result,
]
