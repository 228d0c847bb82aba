rule per_subject:
    input:
        **COHORT,
        predictions=for_each_evaluation(rules.evaluate.output.predictions, ["subject_held_out"]),
    output:
        result=f"{WORK}/per_subject.json",
        table=f"{RESULTS}/per_subject.tsv",
    log:
        f"{LOGS}/per_subject.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.per_subject.compute",
            classifiers=SETTINGS.classifiers,
            seed=SETTINGS.seed,
            is_simulated=PLAN.is_simulated,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["per_subject"] = [rules.per_subject.output.result]
