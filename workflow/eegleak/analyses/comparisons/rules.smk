with lazy_imports():
    from eegleak.analyses.comparisons import compute as comparisons


rule comparisons:
    input:
        **COHORT,
        **HELD_OUT,
        stamp=stamp("comparisons"),
    output:
        result=f"{WORK}/comparisons.json",
    log:
        f"{LOGS}/comparisons.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: comparisons.run(
            cohort_in(input), list(PLAN.models), input.drawn, input.predictions
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["comparisons"] = [rules.comparisons.output.result]
