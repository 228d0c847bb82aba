with lazy_imports():
    from eegleak.analyses.calibration import compute as calibration


rule calibration:
    input:
        **MODEL_INPUT,
        stamp=stamp("calibration"),
    output:
        result=f"{WORK}/calibration/{{classifier}}.json",
    log:
        f"{LOGS}/calibration/{{classifier}}.log",
    priority: slowest_first
    resources:
        **fitting(minutes=240),
    params:
        job=lambda w, input, output: calibration.run(*refitting(w, input), FOLDS),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["calibration"] = expand(rules.calibration.output.result, classifier=PLAN.models)
