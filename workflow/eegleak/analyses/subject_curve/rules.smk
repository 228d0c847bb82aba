rule subject_curve:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/subject_curve/{{classifier}}.json",
    log:
        f"{LOGS}/subject_curve/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(240),
        gpu=gpus,
    params:
        job=lambda w: job(
            "analyses.subject_curve.compute",
            **PLAN.refitting(w.classifier, "subject_curve"),
            folds=FOLDS,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["subject_curve"] = expand(rules.subject_curve.output.result, classifier=PLAN.models)
