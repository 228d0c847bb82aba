# Each draw of the folds is a job, and for a slow model each of its folds. The verdict reads the
# same draws.

from eegleak.config.protocols import CrossedHeldOut

with lazy_imports():
    from eegleak.analyses.ladder import compute as ladder, one_draw

STIMULUS_FOLDS = (SETTINGS.protocols.stimulus_held_out or CrossedHeldOut()).folds


rule draw_fold:
    input:
        **MODEL_INPUT,
        stamp=stamp("draw_fold"),
    output:
        result=f"{WORK}/draw/{{classifier}}/{{part}}/{{fold}}.npz",
    log:
        f"{LOGS}/draw/{{classifier}}/{{part}}/{{fold}}.log",
    priority: cheapest_first
    threads: model_threads
    resources:
        **fitting(minutes=120),
    params:
        job=lambda w, input, output: by_fold.run(
            one_draw.tasks(
                *refitting(w, input),
                folds=FOLDS,
                draw=int(w.part),
                is_asked_for=w.part != "0" and SETTINGS.repeats is not None,
                stimulus_folds=STIMULUS_FOLDS,
            ),
            part=int(w.fold),
            parts=FOLDS,
            fitted=output.result,
        ),
    run:
        work(wildcards, input, output, params, log, threads)


rule draw:
    input:
        **MODEL_INPUT,
        fitted=fitted_ahead(rules.draw_fold, lambda w: FOLDS, True),
        stamp=stamp("draw"),
    output:
        result=f"{WORK}/draw/{{classifier}}/{{part}}.json",
        predictions=f"{RESULTS}/draws/{{classifier}}/{{part}}.parquet",
    log:
        f"{LOGS}/draw/{{classifier}}/{{part}}.log",
    priority: cheapest_first
    group:
        "draws"
    resources:
        **fitting(minutes=120),
    params:
        job=lambda w, input, output: one_draw.run(
            *refitting(w, input),
            folds=FOLDS,
            draw=int(w.part),
            is_asked_for=w.part != "0" and SETTINGS.repeats is not None,
            stimulus_folds=STIMULUS_FOLDS,
            fitted=input.fitted,
            predictions=output.predictions,
        ),
    run:
        work(wildcards, input, output, params, log)


rule ladder:
    input:
        **COHORT,
        draws=for_each_draw(rules.draw.output.result),
        within_person=WITHIN_PERSON,
        stamp=stamp("ladder"),
    output:
        result=f"{WORK}/ladder.json",
    log:
        f"{LOGS}/ladder.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: ladder.run(cohort_in(input), input.draws, input.within_person),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["ladder"] = [rules.ladder.output.result]
