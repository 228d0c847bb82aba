rule verdict:
    input:
        **COHORT,
        draws=EVERY_DRAW,
        predictions=for_each_evaluation(rules.evaluate.output.predictions, [*COMPARED, "stimulus_held_out"]),
    output:
        result=f"{WORK}/verdict.json",
    log:
        f"{LOGS}/verdict.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.verdict.compute",
            classifiers=SETTINGS.classifiers,
            is_simulated=PLAN.is_simulated,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["verdict"] = [rules.verdict.output.result]
