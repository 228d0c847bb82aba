with lazy_imports():
    from eegleak.analyses.identity_map import compute as identity_map


rule identity_map:
    input:
        **COHORT,
        stamp=stamp("identity_map"),
    output:
        result=f"{WORK}/identity_map.json",
    log:
        f"{LOGS}/identity_map.log",
    resources:
        **needs(minutes=120, times_input=12),
    params:
        job=lambda w, input, output: identity_map.run(
            cohort_in(input), bands=list(SETTINGS.bands), seed=SETTINGS.seed
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["identity_map"] = [rules.identity_map.output.result]
