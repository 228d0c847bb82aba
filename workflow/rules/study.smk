# The study's three analyses.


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
            "analyses.balanced",
            **PLAN.refitting(w.classifier, "balanced"),
            protocol=w.protocol,
            options=PLAN.options(w.protocol),
        ),
    run:
        work(params, input, output, log)


rule identity:
    input:
        **COHORT,
    output:
        result=f"{WORK}/identity/{{subset}}.json",
    log:
        f"{LOGS}/identity/{{subset}}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(60),
    params:
        job=lambda w: job(
            "analyses.identity",
            {"analysis": "identity", "subset": w.subset},
            subset=w.subset,
            options=PLAN.options("random_window"),
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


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
            "analyses.per_subject",
            classifiers=SETTINGS.classifiers,
            seed=SETTINGS.seed,
            is_simulated=PLAN.is_simulated,
        ),
    run:
        work(params, input, output, log)
