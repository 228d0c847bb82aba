rule planning:
    input:
        **COHORT,
        **HELD_OUT,
        verdict=rules.verdict.output.result,
    output:
        result=f"{WORK}/planning.json",
    log:
        f"{LOGS}/planning.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job("analyses.planning.compute", classifiers=list(PLAN.models)),
    run:
        work(params, input, output, log)


RESULTS_OF["planning"] = [rules.planning.output.result]
