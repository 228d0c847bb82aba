# The permutations are cut into parts, which a last job joins.

from eegleak.analyses.nulls import permutation_parts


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
        gpu=permutation_gpus,
    params:
        job=lambda w: job(
            "analyses.nulls.permute",
            **PLAN.refitting(w.classifier, "nulls"),
            protocol=w.protocol,
            options=PLAN.options(w.protocol),
            **permutation_parts(SETTINGS, w.classifier)[int(w.part)],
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
            for part in range(len(permutation_parts(SETTINGS, classifier)))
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
            "analyses.nulls.compute",
            {"analysis": "nulls"},
            seed=SETTINGS.seed,
            also=str(SETTINGS.classifiers),
        ),
    run:
        work(params, input, output, log)


RESULTS_OF["nulls"] = [rules.nulls.output.result]
