rule comparisons:
    input:
        **COHORT,
        **HELD_OUT,
    output:
        result=f"{WORK}/comparisons.json",
    log:
        f"{LOGS}/comparisons.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job("analyses.comparisons.compute", classifiers=list(PLAN.models)),
    run:
        work(params, input, output, log)


RESULTS_OF["comparisons"] = [rules.comparisons.output.result]
