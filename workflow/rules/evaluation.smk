# Draw each protocol's folds, and score each classifier on them.


rule size_check:
    input:
        **COHORT,
    output:
        result=f"{WORK}/size_check.json",
    log:
        f"{LOGS}/size_check.log",
    priority: 10
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(800),
    params:
        job=lambda w: job("evaluation.size_check", **PLAN.size_checking()),
    run:
        work(params, input, output, log)


rule folds:
    input:
        **COHORT,
        tracked=lambda w: tracked(PLAN.outside_files(w.protocol).values()),
    output:
        exported=f"{RESULTS}/folds/{{protocol}}.parquet",
        masks=f"{WORK}/folds/{{protocol}}.npz",
        result=f"{WORK}/folds/{{protocol}}.json",
    log:
        f"{LOGS}/folds/{{protocol}}.log",
    priority: 4
    threads: 1
    resources:
        mem_mb=memory(800, 4),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "evaluation.export_folds",
            protocol=w.protocol,
            options=PLAN.options(w.protocol),
            seed=SETTINGS.seed,
            reads=PLAN.outside_files(w.protocol).values(),
            unused=unless_outside(PLAN.outside_files(w.protocol)),
            **PLAN.outside_files(w.protocol),
        ),
    run:
        work(params, input, output, log)


rule evaluate_fold:
    input:
        unpack(model_inputs),
        masks=rules.folds.output.masks,
    output:
        fitted=f"{WORK}/evaluate/{{protocol}}/{{classifier}}/{{fold}}.npz",
    log:
        f"{LOGS}/evaluate/{{protocol}}/{{classifier}}/{{fold}}.log",
    priority: slowest_first
    threads: model_threads
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=protocol_gpus,
    params:
        job=lambda w: fold_job(
            w,
            "evaluation.evaluate",
            PLAN.folds_of(w.protocol),
            **PLAN.fitting(w.classifier),
            unused=unless_outside([]),
        ),
    run:
        work(params, input, output, log, threads)


rule evaluate:
    input:
        unpack(model_inputs),
        masks=rules.folds.output.masks,
        fitted=fitted_ahead(rules.evaluate_fold, lambda w: PLAN.folds_of(w.protocol)),
        tracked=lambda w: tracked(PLAN.outside_files(w.protocol, w.classifier).values()),
    output:
        predictions=f"{RESULTS}/predictions/{{protocol}}/{{classifier}}.parquet",
        result=f"{WORK}/evaluate/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/evaluate/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(240),
        gpu=unless_split(protocol_gpus),
    params:
        job=lambda w: job(
            "evaluation.evaluate",
            **PLAN.fitting(w.classifier),
            protocol=w.protocol,
            reads=PLAN.outside_files(w.protocol, w.classifier).values(),
            unused=unless_outside(PLAN.outside_files(w.protocol, w.classifier)),
            **PLAN.outside_files(w.protocol, w.classifier),
        ),
    run:
        work(params, input, output, log)
