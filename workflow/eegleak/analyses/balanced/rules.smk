with lazy_imports():
    from eegleak.analyses.balanced import compute as balanced


rule balanced_fold:
    input:
        **MODEL_INPUT,
        stamp=stamp("balanced_fold"),
    output:
        result=f"{WORK}/balanced/{{protocol}}/{{classifier}}/{{fold}}.npz",
    log:
        f"{LOGS}/balanced/{{protocol}}/{{classifier}}/{{fold}}.log",
    priority: slowest_first
    threads: model_threads
    resources:
        **fitting(minutes=120),
    params:
        job=lambda w, input, output: by_fold.run(
            balanced.tasks(*refitting(w, input), w.protocol, PLAN.options(w.protocol)),
            part=int(w.fold),
            parts=PLAN.folds_of(w.protocol),
            fitted=output.result,
        ),
    run:
        work(wildcards, input, output, params, log, threads)


rule balanced:
    input:
        **MODEL_INPUT,
        fitted=fitted_ahead(rules.balanced_fold, lambda w: PLAN.folds_of(w.protocol), True),
        stamp=stamp("balanced"),
    output:
        result=f"{WORK}/balanced/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/balanced/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    resources:
        **fitting(minutes=240),
    params:
        job=lambda w, input, output: balanced.run(
            *refitting(w, input), w.protocol, PLAN.options(w.protocol), fitted=input.fitted
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["balanced"] = expand(
    rules.balanced.output.result, classifier=PLAN.models, protocol=COMPARED
)
