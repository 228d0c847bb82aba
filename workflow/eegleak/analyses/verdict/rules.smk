# What the analyses that build on the verdict read too.
HELD_OUT = {
    "drawn": for_each_draw(rules.draw.output.predictions),
    "predictions": for_each_evaluation(
        rules.evaluate.output.predictions, [*COMPARED, "stimulus_held_out"]
    ),
}


rule relabel:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/relabel/{{classifier}}.json",
    log:
        f"{LOGS}/relabel/{{classifier}}.log",
    priority: 3
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=permutation_gpus,
    params:
        job=lambda w: job(
            "analyses.verdict.relabel", **PLAN.refitting(w.classifier, "verdict"), folds=FOLDS
        ),
    run:
        work(params, input, output, log)


rule verdict:
    input:
        **COHORT,
        **HELD_OUT,
        draws=for_each_draw(rules.draw.output.result),
        on_sites=for_each_evaluation(rules.evaluate.output.predictions, ["site_held_out"]),
        tests=[
            rules.relabel.output.result.format(classifier=name)
            for name in PLAN.models
            if cost_of(SETTINGS, name) in ("cheap", "dear")
        ],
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
            positive=SETTINGS.positive,
            is_simulated=PLAN.is_simulated,
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["verdict"] = [rules.verdict.output.result]
