with lazy_imports():
    from eegleak.analyses.covariates import compute as covariates


rule covariates:
    input:
        **COHORT,
        stamp=stamp("covariates"),
    output:
        result=f"{WORK}/covariates.json",
    log:
        f"{LOGS}/covariates.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: covariates.run(
            cohort_in(input), names=PLAN.dataset.covariates, folds=FOLDS, seed=SETTINGS.seed
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["covariates"] = [rules.covariates.output.result]
