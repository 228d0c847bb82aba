rule calibration:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/calibration/{{classifier}}.json",
    log:
        f"{LOGS}/calibration/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(240),
        gpu=gpus,
    params:
        job=lambda w: job(
            "analyses.calibration.compute",
            **PLAN.refitting(w.classifier, "calibration"),
            folds=FOLDS,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["calibration"] = expand(rules.calibration.output.result, classifier=PLAN.models)
