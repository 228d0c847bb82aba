# Each draw of the folds is a job. The verdict reads the same draws.

from eegleak.models.costs import DRAWS

CROSSED = SETTINGS.protocols.stimulus_held_out


rule draw:
    input:
        unpack(model_inputs),
    output:
        result=f"{WORK}/draw/{{classifier}}/{{part}}.json",
        predictions=f"{RESULTS}/draws/{{classifier}}/{{part}}.parquet",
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
            "analyses.ladder.one_draw",
            **PLAN.refitting(w.classifier, "ladder"),
            folds=FOLDS,
            draw=int(w.part),
            **({"stimulus_folds": CROSSED.folds} if CROSSED else {}),
            is_asked_for=int(w.part) >= DRAWS["dear"] and SETTINGS.repeats is not None,
        ),
    run:
        work(params, input, output, log)


rule ladder:
    input:
        **COHORT,
        draws=for_each_draw(rules.draw.output.result),
    output:
        result=f"{WORK}/ladder.json",
    log:
        f"{LOGS}/ladder.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 12),
        runtime=minutes(15),
    params:
        job=lambda w: job("analyses.ladder.compute", also=str(SETTINGS.classifiers)),
    run:
        work(params, input, output, log)


RESULTS_OF["ladder"] = [rules.ladder.output.result]
