# The audit, in the report's order. Long work is cut into parts, which a last job joins.


rule draw:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/draw/{{classifier}}/{{part}}.json",
    log:
        f"{LOGS}/draw/{{classifier}}/{{part}}.log",
    priority: slowest_first
    group:
        "draws"
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=gpus,
    params:
        job=lambda w: job(
            "statistics.refits",
            **PLAN.refitting(w.classifier, "ladder"),
            folds=FOLDS,
            draw=int(w.part),
            is_asked_for=int(w.part) >= DRAWS["dear"] and SETTINGS.repeats is not None,
        ),
    run:
        work(params, input, output, log)


EVERY_DRAW = [
    rules.draw.output.result.format(classifier=classifier, part=draw)
    for classifier in PLAN.models
    for draw in PLAN.draws(classifier)
]


rule verdict:
    input:
        **COHORT,
        draws=EVERY_DRAW,
        predictions=for_each_evaluation(rules.evaluate.output.predictions, COMPARED),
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
            "analyses.verdict", classifiers=SETTINGS.classifiers, is_simulated=PLAN.is_simulated
        ),
    run:
        work(params, input, output, log)


rule covariates:
    input:
        **COHORT,
    output:
        result=f"{WORK}/covariates.json",
    log:
        f"{LOGS}/covariates.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.covariates",
            {"analysis": "covariates"},
            names=PLAN.dataset.covariates,
            folds=FOLDS,
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


rule ladder:
    input:
        **COHORT,
        draws=EVERY_DRAW,
    output:
        result=f"{WORK}/ladder.json",
    log:
        f"{LOGS}/ladder.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job("analyses.ladder", also=str(SETTINGS.classifiers)),
    run:
        work(params, input, output, log)


rule permute:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/permute/{{protocol}}/{{classifier}}/{{part}}.json",
    log:
        f"{LOGS}/permute/{{protocol}}/{{classifier}}/{{part}}.log",
    priority: slowest_first
    group:
        "permutations"
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=gpus,
    params:
        job=lambda w: job(
            "statistics.null_scores",
            **PLAN.refitting(w.classifier, "nulls"),
            protocol=w.protocol,
            options=PLAN.options(w.protocol),
            **PLAN.permutation_parts(w.classifier)[int(w.part)],
        ),
    run:
        work(params, input, output, log)


rule nulls:
    input:
        **COHORT,
        parts=[
            rules.permute.output.result.format(protocol=protocol, classifier=classifier, part=part)
            for classifier in PLAN.models
            for protocol in COMPARED
            for part in range(len(PLAN.permutation_parts(classifier)))
        ],
    output:
        result=f"{WORK}/nulls.json",
    log:
        f"{LOGS}/nulls.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "analyses.nulls",
            {"analysis": "nulls"},
            seed=SETTINGS.seed,
            also=str(SETTINGS.classifiers),
        ),
    run:
        work(params, input, output, log)


rule identity_map:
    input:
        **COHORT,
    output:
        result=f"{WORK}/identity_map.json",
    log:
        f"{LOGS}/identity_map.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(120),
    params:
        job=lambda w: job(
            "analyses.identity_map",
            {"analysis": "identity_map"},
            bands=list(SETTINGS.bands),
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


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
            "analyses.erasure",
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
        job=lambda w: job("analyses.erasure:run_check", {"analysis": "erasure"}, seed=SETTINGS.seed),
    run:
        work(params, input, output, log)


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
            "analyses.calibration", **PLAN.refitting(w.classifier, "calibration"), folds=FOLDS
        ),
    run:
        work(params, input, output, log)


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
            "analyses.subject_curve", **PLAN.refitting(w.classifier, "subject_curve"), folds=FOLDS
        ),
    run:
        work(params, input, output, log)
