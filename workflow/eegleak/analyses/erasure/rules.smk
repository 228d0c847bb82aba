with lazy_imports():
    from eegleak.analyses.erasure import compute as erasure


rule erasure:
    input:
        **MODEL_INPUT,
        stamp=stamp("erasure"),
    output:
        result=f"{WORK}/erasure/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/erasure/{{protocol}}/{{classifier}}.log",
    priority: slowest_first
    resources:
        **fitting(minutes=120),
    params:
        job=lambda w, input, output: erasure.run(
            *refitting(w, input), protocol=w.protocol, folds=FOLDS
        ),
    run:
        work(wildcards, input, output, params, log)


rule erasure_check:
    input:
        **COHORT,
        stamp=stamp("erasure_check"),
    output:
        result=f"{WORK}/erasure_check.json",
    log:
        f"{LOGS}/erasure_check.log",
    resources:
        **needs(minutes=60, times_input=12),
    params:
        job=lambda w, input, output: erasure.run_check(cohort_in(input), SETTINGS.seed),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["erasure"] = [
    rules.erasure_check.output.result,
    *expand(rules.erasure.output.result, classifier=PLAN.models, protocol=COMPARED),
]
