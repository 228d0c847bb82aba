rule balanced:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/balanced/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/balanced/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(240),
        gpu=gpus,
    params:
        job=lambda w: job(
            "analyses.balanced.compute",
            **PLAN.refitting(w.classifier, "balanced"),
            protocol=w.protocol,
            options=PLAN.options(w.protocol),
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["balanced"] = expand(
    rules.balanced.output.result, classifier=PLAN.models, protocol=COMPARED
)
