rule identity:
    input:
        **COHORT,
    output:
        result=f"{WORK}/identity/{{subset}}.json",
    log:
        f"{LOGS}/identity/{{subset}}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(60),
    params:
        job=lambda w: job(
            "analyses.identity.compute",
            {"analysis": "identity", "subset": w.subset},
            subset=w.subset,
            options=PLAN.options("random_window"),
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["identity"] = expand(
    rules.identity.output.result,
    subset=["all", "balanced"] if "balanced" in PLAN.analyses else ["all"],
)
