rule balanced_fold:
    input:
        unpack(model_inputs),
    output:
        fitted=f"{WORK}/balanced/{{protocol}}/{{classifier}}/{{fold}}.npz",
    log:
        f"{LOGS}/balanced/{{protocol}}/{{classifier}}/{{fold}}.log",
    priority: slowest_first
    threads: model_threads
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=gpus,
    params:
        job=lambda w: fold_job(
            w, "analyses.balanced.compute", PLAN.folds_of(w.protocol), **balancing(w)
        ),
    run:
        work(params, input, output, log, threads)


rule balanced:
    input:
        unpack(model_inputs),
        fitted=fitted_ahead(rules.balanced_fold, lambda w: PLAN.folds_of(w.protocol), True),
    output:
        result=f"{WORK}/balanced/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/balanced/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(240),
        gpu=unless_split(gpus),
    params:
        job=lambda w: job("analyses.balanced.compute", **balancing(w)),
    run:
        work(params, input, output, log)


RESULTS_OF["balanced"] = expand(
    rules.balanced.output.result, classifier=PLAN.models, protocol=COMPARED
)
