with lazy_imports():
    from eegleak.analyses.identity import compute as identity
    from eegleak.config.protocols import RandomWindow


rule identity:
    input:
        **COHORT,
        stamp=stamp("identity"),
    output:
        result=f"{WORK}/identity/{{subset}}.json",
    log:
        f"{LOGS}/identity/{{subset}}.log",
    resources:
        **needs(minutes=60, times_input=12),
    params:
        job=lambda w, input, output: identity.run(
            cohort_in(input),
            w.subset,
            RandomWindow(**PLAN.options("random_window")),
            SETTINGS.seed,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["identity"] = expand(
    rules.identity.output.result,
    subset=["all", "balanced"] if "balanced" in PLAN.analyses else ["all"],
)
