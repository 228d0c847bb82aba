from eegleak.runner.digests import function_digest

with lazy_imports():
    from eegleak.analyses.artefacts import compute as artefacts, describe as artefact_measures

# With a table or one person, the job that scores only says why it cannot.
MEASURED = []

if not PLAN.is_table and len(PLAN.recordings) > 1:

    rule artefact_measures:
        input:
            recordings=lambda w: recording_files(PLAN.recordings[w.subject]),
            epochs=rules.preprocess.output.epochs,
            stamp=stamp("artefact_measures", after=[rules.survey.output.survey]),
        output:
            measures=f"{WORK}/artefacts/{{subject}}.parquet",
        log:
            f"{LOGS}/artefacts/{{subject}}.log",
        group:
            "subjects"
        resources:
            **needs(minutes=30, mb=lambda w: PLAN.reading_mb(PLAN.recordings[w.subject])),
        params:
            job=lambda w, input, output: depending(
                artefact_measures.run(
                    # Without covariates, so that a corrected age measures nobody again.
                    [r.model_copy(update={"covariates": {}}) for r in PLAN.recordings[w.subject]],
                    reading=PLAN.reading,
                    renamed=SETTINGS.rename_channels,
                    window=SETTINGS.window,
                    chosen=SETTINGS.channels,
                    epochs=input.epochs,
                    measures=output.measures,
                ),
                reads=PLAN.users_files(PLAN.recordings[w.subject]),
                digests=[function_digest(PLAN.reading.reader)] if PLAN.reading.reader else [],
            ),
        run:
            work(wildcards, input, output, params, log)

    MEASURED = expand(rules.artefact_measures.output.measures, subject=PLAN.recordings)


rule artefacts:
    input:
        **COHORT,
        **HELD_OUT,
        measures=MEASURED,
        stamp=stamp("artefacts"),
    output:
        result=f"{WORK}/artefacts.json",
    log:
        f"{LOGS}/artefacts.log",
    resources:
        **needs(minutes=60, times_input=12),
    params:
        job=lambda w, input, output: artefacts.run(
            cohort_in(input),
            measures=input.measures,
            classifiers=list(PLAN.models),
            drawn=input.drawn,
            predictions=input.predictions,
            folds=FOLDS,
            seed=SETTINGS.seed,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["artefacts"] = [rules.artefacts.output.result]
