rule erasure:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/erasure/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/erasure/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=gpus,
    params:
        job=lambda w: job(
            "analyses.erasure.compute",
            **PLAN.refitting(w.classifier, "erasure"),
            protocol=w.protocol,
            folds=FOLDS,
        ),
    run:
        work(params, input, output, log)


rule erasure_check:
    input:
        **COHORT,
    output:
        result=f"{WORK}/erasure_check.json",
    log:
        f"{LOGS}/erasure_check.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(60),
    params:
        job=lambda w: job(
            "analyses.erasure.compute:run_check", {"analysis": "erasure"}, seed=SETTINGS.seed
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["erasure"] = [
    rules.erasure_check.output.result,
    *expand(rules.erasure.output.result, classifier=PLAN.models, protocol=COMPARED),
]
