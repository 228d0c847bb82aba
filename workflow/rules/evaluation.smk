# Draw each protocol's folds, and score each classifier on them.

with lazy_imports():
    from eegleak.fitting import evaluate
    from eegleak.splits import export_folds
    from eegleak.fitting import size_check


rule size_check:
    input:
        **COHORT,
        stamp=stamp("size_check", after=[]),
    output:
        result=SIZE_CHECK,
    log:
        f"{LOGS}/size_check.log",
    priority: FIRST
    localrule: True
    resources:
        **needs(minutes=5, mb=800),
    params:
        job=lambda w, input, output: size_check.run(cohort_in(input), PLAN.maybe_too_slow()),
    run:
        work(wildcards, input, output, params, log)


# A prefix of a `module` statement would move the paths of the user's data too.
if rules.size_check.output.result != SIZE_CHECK:
    sys.exit(
        "Error: the module eegleak takes no prefix, since that would also move the paths of your "
        "data. Remove it; the config's name sets the folder under results/."
    )


rule folds:
    input:
        **COHORT,
        own=lambda w: tracked([PLAN.own_split(w.protocol)]),
        stamp=stamp("folds", after=[]),
    output:
        exported=f"{RESULTS}/folds/{{protocol}}.parquet",
        masks=f"{WORK}/folds/{{protocol}}.npz",
        result=f"{WORK}/folds/{{protocol}}.json",
    log:
        f"{LOGS}/folds/{{protocol}}.log",
    priority: FIRST
    resources:
        **needs(minutes=15, mb=800, times_input=4),
    params:
        job=lambda w, input, output: from_elsewhere(
            export_folds.run(
                cohort_in(input),
                protocol=w.protocol,
                options=PLAN.options(w.protocol),
                seed=SETTINGS.seed,
                own=PLAN.own_split(w.protocol),
                exported=output.exported,
                masks=output.masks,
            ),
            PLAN.own_split(w.protocol),
        ),
    run:
        work(wildcards, input, output, params, log)


rule evaluate_fold:
    input:
        **MODEL_INPUT,
        masks=rules.folds.output.masks,
        stamp=stamp("evaluate_fold"),
    output:
        result=f"{WORK}/evaluate/{{protocol}}/{{classifier}}/{{fold}}.npz",
    log:
        f"{LOGS}/evaluate/{{protocol}}/{{classifier}}/{{fold}}.log",
    priority: cheapest_first
    threads: model_threads
    resources:
        **fitting(minutes=120, left_out=[]),
    params:
        job=lambda w, input, output: by_fold.run(
            from_elsewhere(
                evaluate.tasks(cohort_in(input), PLAN.classifier(w.classifier), input.masks), None
            ),
            part=int(w.fold),
            parts=PLAN.folds_of(w.protocol),
            fitted=output.result,
            keeps_models=w.protocol == "subject_held_out",  # for the analysis `drivers`
        ),
        analysis="models",
    run:
        work(wildcards, input, output, params, log, threads)


rule evaluate:
    input:
        **MODEL_INPUT,
        masks=rules.folds.output.masks,
        fitted=fitted_ahead(rules.evaluate_fold, lambda w: PLAN.folds_of(w.protocol)),
        imported=lambda w: tracked([PLAN.own_predictions(w.protocol, w.classifier)]),
        stamp=stamp("evaluate"),
    output:
        predictions=f"{RESULTS}/predictions/{{protocol}}/{{classifier}}.parquet",
        result=f"{WORK}/evaluate/{{protocol}}/{{classifier}}.json",
    log:
        f"{LOGS}/evaluate/{{protocol}}/{{classifier}}.log",
    priority: cheapest_first
    resources:
        **fitting(minutes=240, left_out=[]),
    params:
        job=lambda w, input, output: from_elsewhere(
            evaluate.run(
                cohort_in(input),
                PLAN.classifier(w.classifier),
                protocol=w.protocol,
                masks=input.masks,
                fitted=input.fitted,
                imported=PLAN.own_predictions(w.protocol, w.classifier),
                predictions=output.predictions,
            ),
            PLAN.own_predictions(w.protocol, w.classifier),
        ),
    run:
        work(wildcards, input, output, params, log)
