with lazy_imports():
    from eegleak.analyses.per_subject import compute as per_subject


rule per_subject:
    input:
        **COHORT,
        predictions=for_each_evaluation(rules.evaluate.output.predictions, ["subject_held_out"]),
        stamp=stamp("per_subject"),
    output:
        result=f"{WORK}/per_subject.json",
        table=f"{RESULTS}/per_subject.tsv",
    log:
        f"{LOGS}/per_subject.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: per_subject.run(
            cohort_in(input),
            classifiers=SETTINGS.classifiers,
            predictions=input.predictions,
            seed=SETTINGS.seed,
            is_simulated=PLAN.is_simulated,
            table=output.table,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["per_subject"] = [rules.per_subject.output.result]
