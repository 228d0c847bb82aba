with lazy_imports():
    from eegleak.analyses.subgroups import compute as subgroups


rule subgroups:
    input:
        **COHORT,
        **HELD_OUT,
        stamp=stamp("subgroups"),
    output:
        result=f"{WORK}/subgroups.json",
    log:
        f"{LOGS}/subgroups.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: subgroups.run(
            cohort_in(input), SETTINGS.classifiers, input.drawn, input.predictions
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["subgroups"] = [rules.subgroups.output.result]
