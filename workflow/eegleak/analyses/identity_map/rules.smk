rule identity_map:
    input:
        **COHORT,
    output:
        result=f"{WORK}/identity_map.json",
    log:
        f"{LOGS}/identity_map.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(120),
    params:
        job=lambda w: job(
            "analyses.identity_map.compute",
            {"analysis": "identity_map"},
            bands=list(SETTINGS.bands),
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["identity_map"] = [rules.identity_map.output.result]
