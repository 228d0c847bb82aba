with lazy_imports():
    from eegleak.analyses.adjusted import compute as adjusted


rule adjusted:
    input:
        **COHORT,
        **HELD_OUT,
        stamp=stamp("adjusted"),
    output:
        result=f"{WORK}/adjusted.json",
    log:
        f"{LOGS}/adjusted.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: adjusted.run(
            cohort_in(input), list(PLAN.models), input.drawn, input.predictions
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["adjusted"] = [rules.adjusted.output.result]
