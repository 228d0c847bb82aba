with lazy_imports():
    from eegleak.analyses.subject_curve import compute as subject_curve


rule subject_curve:
    input:
        **MODEL_INPUT,
        stamp=stamp("subject_curve"),
    output:
        result=f"{WORK}/subject_curve/{{classifier}}.json",
    log:
        f"{LOGS}/subject_curve/{{classifier}}.log",
    priority: slowest_first
    resources:
        **fitting(minutes=240),
    params:
        job=lambda w, input, output: subject_curve.run(*refitting(w, input), FOLDS),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["subject_curve"] = expand(rules.subject_curve.output.result, classifier=PLAN.models)
