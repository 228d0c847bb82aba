with lazy_imports():
    from eegleak.analyses.planning import compute as planning


rule planning:
    input:
        **COHORT,
        **HELD_OUT,
        verdict=rules.verdict.output.result,
        stamp=stamp("planning"),
    output:
        result=f"{WORK}/planning.json",
    log:
        f"{LOGS}/planning.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: planning.run(
            cohort_in(input), list(PLAN.models), input.drawn, input.predictions, input.verdict
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["planning"] = [rules.planning.output.result]
