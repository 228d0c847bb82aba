# The permutations are cut into parts, which a last job joins.

from eegleak.analyses.nulls import permutation_parts

with lazy_imports():
    from eegleak.analyses.nulls import compute as nulls, permute


rule permute:
    input:
        **MODEL_INPUT,
        stamp=stamp("permute"),
    output:
        result=f"{WORK}/permute/{{protocol}}/{{classifier}}/{{part}}.json",
    log:
        f"{LOGS}/permute/{{protocol}}/{{classifier}}/{{part}}.log",
    priority: slowest_first
    group:
        "permutations"
    resources:
        **fitting(minutes=120, left_out=["dear", "prohibitive"]),
    params:
        job=lambda w, input, output: permute.run(
            cohort_in(input),
            PLAN.classifier(w.classifier),
            PLAN.budget(w.classifier),
            w.protocol,
            PLAN.options(w.protocol),
            **permutation_parts(SETTINGS, w.classifier)[int(w.part)],
        ),
    run:
        work(wildcards, input, output, params, log)


rule nulls:
    input:
        **COHORT,
        parts=[
            rules.permute.output.result.format(protocol=protocol, classifier=classifier, part=part)
            for classifier in PLAN.models
            for protocol in COMPARED
            for part in range(len(permutation_parts(SETTINGS, classifier)))
        ],
        stamp=stamp("nulls"),
    output:
        result=f"{WORK}/nulls.json",
    log:
        f"{LOGS}/nulls.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: nulls.run(cohort_in(input), SETTINGS.seed, input.parts),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["nulls"] = [rules.nulls.output.result]
