# Each draw of the folds is a job, and for a slow model each of its folds. The verdict reads the
# same draws.


rule draw_fold:
    input:
        unpack(model_inputs),
    output:
        fitted=f"{WORK}/draw/{{classifier}}/{{part}}/{{fold}}.npz",
    log:
        f"{LOGS}/draw/{{classifier}}/{{part}}/{{fold}}.log",
    priority: slowest_first
    threads: model_threads
    resources:
        mem_mb=model_memory,
        runtime=minutes(120),
        gpu=gpus,
    params:
        job=lambda w: fold_job(w, "analyses.ladder.one_draw", FOLDS, **drawing(w)),
    run:
        work(params, input, output, log, threads)


rule draw:
    input:
        unpack(model_inputs),
        fitted=fitted_ahead(rules.draw_fold, lambda w: FOLDS, True),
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
        gpu=unless_split(gpus),
    params:
        job=lambda w: job("analyses.ladder.one_draw", **drawing(w)),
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
