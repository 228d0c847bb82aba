rule covariates:
    input:
        **COHORT,
    output:
        result=f"{WORK}/covariates.json",
    log:
        f"{LOGS}/covariates.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.covariates.compute",
            {"analysis": "covariates"},
            names=PLAN.dataset.covariates,
            folds=FOLDS,
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["covariates"] = [rules.covariates.output.result]
