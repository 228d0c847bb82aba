rule adjusted:
    input:
        **COHORT,
        **HELD_OUT,
    output:
        result=f"{WORK}/adjusted.json",
    log:
        f"{LOGS}/adjusted.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.adjusted.compute", {"analysis": "adjusted"}, classifiers=list(PLAN.models)
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["adjusted"] = [rules.adjusted.output.result]
