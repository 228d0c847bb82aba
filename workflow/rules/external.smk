# The external cohort goes through the jobs that the training cohort went through, and is then
# predicted. No job of the training cohort reads anything of it.

with lazy_imports():
    from eegleak.external import run as external


if PLAN.external:
    OTHER = PLAN.external
    PERSON = f"{{person,{one_of(OTHER.recordings)}}}"
    OTHER_TABLE = native_path(OTHER.source)


if PLAN.external and OTHER.is_simulated:

    rule external_simulate:
        input:
            stamp=stamp("external_simulate", after=[]),
        output:
            file=f"{OTHER.work}/simulated/{PERSON}_{{label}}_raw.fif",
        log:
            f"{OTHER.logs}/simulate/{{person}}_{{label}}.log",
        priority: FIRST
        resources:
            **needs(minutes=5, mb=600),
        params:
            # The name seeds a person, so these are other people with the same effect.
            job=lambda w, input, output: synthetic_eeg.run(
                OTHER.dataset, SETTINGS.seed, f"external {w.person}", w.label, output.file
            ),
        run:
            work(wildcards, input, output, params, log)


if PLAN.external and OTHER.manifest.made_by == "split_table":

    rule external_split_table:
        input:
            table=tracked([OTHER_TABLE]),
            stamp=stamp("external_split_table", after=[]),
        output:
            files=[recording.path for recording in OTHER.every_recording],
        log:
            f"{OTHER.logs}/split_table.log",
        resources:
            **needs(minutes=30, mb=import_mb(OTHER_TABLE)),
        params:
            job=lambda w, input, output: OTHER.split_table(output),
        run:
            work(wildcards, input, output, params, log)


if PLAN.external and OTHER.is_table:

    rule external_import_table:
        input:
            table=tracked([OTHER_TABLE]),
            stamp=stamp("external_import_table", after=[]),
        output:
            features=directory(f"{OTHER.work}/features"),
            rows=f"{OTHER.work}/table.parquet",
            notes=f"{OTHER.work}/table.json",
        log:
            f"{OTHER.logs}/import_table.log",
        resources:
            **needs(minutes=30, mb=import_mb(OTHER_TABLE)),
        params:
            job=lambda w, input, output: OTHER.import_table(output),
        run:
            work(wildcards, input, output, params, log)

    OTHER_PARTS: dict[str, object] = {
        "features": [rules.external_import_table.output.rows],
        "notes": [rules.external_import_table.output.notes],
        "survey": [],
        "wanted": [],
    }


if PLAN.external and not OTHER.is_table:

    rule external_channels:
        input:
            training=rules.survey.output.survey,
            recordings=recording_files(OTHER.every_recording, OTHER),
            stamp=stamp("external_channels", after=[]),
        output:
            result=OTHER.wanted,
        log:
            f"{OTHER.logs}/channels.log",
        resources:
            **needs(minutes=60, mb=lambda w: OTHER.reading_mb(OTHER.every_recording)),
        params:
            job=lambda w, input, output: OTHER.match_channels(input),
        run:
            work(wildcards, input, output, params, log)

    rule external_survey:
        input:
            wanted=OTHER.wanted,
            recordings=recording_files(OTHER.every_recording, OTHER),
            stamp=stamp("external_survey", after=[]),
        output:
            plan=f"{OTHER.work}/channels.json",
            survey=f"{OTHER.work}/survey.json",
        log:
            f"{OTHER.logs}/survey.log",
        priority: FIRST
        resources:
            **needs(minutes=60, mb=lambda w: OTHER.reading_mb(OTHER.every_recording)),
        params:
            job=lambda w, input, output: OTHER.survey(output),
        run:
            work(wildcards, input, output, params, log)

    rule external_preprocess:
        input:
            wanted=OTHER.wanted,
            recordings=lambda w: recording_files(OTHER.recordings[w.person], OTHER),
            plan=rules.external_survey.output.plan,
            stamp=stamp("external_preprocess", after=[]),
        output:
            epochs=f"{OTHER.work}/preprocessed/{PERSON}-epo.fif",
            notes=f"{OTHER.work}/preprocessed/{PERSON}.json",
        log:
            f"{OTHER.logs}/preprocess/{{person}}.log",
        priority: FIRST
        resources:
            **needs(minutes=30, mb=lambda w: OTHER.reading_mb(OTHER.recordings[w.person])),
        params:
            job=lambda w, input, output: OTHER.preprocess(w.person, input, output),
        run:
            work(wildcards, input, output, params, log)

    EPOCHS = f"{OTHER.work}/preprocessed/{{person}}-epo.fif"

    rule external_features:
        input:
            epochs=EPOCHS,
            stamp=stamp("external_features", after=[]),
        output:
            features=f"{OTHER.work}/features/{PERSON}.parquet",
        log:
            f"{OTHER.logs}/features/{{person}}.log",
        priority: FIRST
        resources:
            **needs(minutes=20, mb=800, times_input=1),
        params:
            job=lambda w, input, output: OTHER.features(input, output),
        run:
            work(wildcards, input, output, params, log)

    rule external_covariances:
        input:
            epochs=EPOCHS,
            stamp=stamp("external_covariances", after=[]),
        output:
            covariances=f"{OTHER.work}/covariances/{PERSON}.npy",
        log:
            f"{OTHER.logs}/covariances/{{person}}.log",
        priority: FIRST
        resources:
            **needs(minutes=20, mb=800, times_input=1),
        params:
            job=lambda w, input, output: covariances.run(input.epochs, output.covariances),
        run:
            work(wildcards, input, output, params, log)

    rule external_stack:
        input:
            table=f"{OTHER.work}/keys.parquet",
            epochs=expand(EPOCHS, person=OTHER.recordings),
            covariances=lambda w: expand(
                rules.external_covariances.output.covariances,
                person=OTHER.recordings if w.kind == "covariances" else [],
            ),
            stamp=stamp("external_stack", after=[]),
        output:
            array=f"{OTHER.work}/{{kind}}.bin",
            header=f"{OTHER.work}/{{kind}}.json",
        log:
            f"{OTHER.logs}/stack/{{kind}}.log",
        priority: FIRST
        resources:
            **needs(minutes=60, mb=1200),
        params:
            job=lambda w, input, output: stack.run(
                input.table, input.epochs, output.array, output.header, input.covariances or None
            ),
        run:
            work(wildcards, input, output, params, log)

    OTHER_PARTS = {
        "features": expand(rules.external_features.output.features, person=OTHER.recordings),
        "notes": expand(rules.external_preprocess.output.notes, person=OTHER.recordings),
        "survey": rules.external_survey.output.survey,
        "wanted": OTHER.wanted,
    }


if PLAN.external:

    rule external_cohort:
        input:
            **COHORT,
            **OTHER_PARTS,
            people=(OTHER.is_made_here and OTHER.manifest.people_sheet) or [],
            stamp=stamp("external_cohort", after=[]),
        output:
            table=f"{OTHER.work}/cohort.parquet",
            keys_table=f"{OTHER.work}/keys.parquet",
            result=f"{OTHER.work}/cohort.json",
        log:
            f"{OTHER.logs}/cohort.log",
        priority: FIRST
        resources:
            **needs(minutes=30, mb=800, times_input=10),
        params:
            job=lambda w, input, output: OTHER.gather(input, output, cohort_in(input)),
        run:
            work(wildcards, input, output, params, log)

    OTHER_COHORT = {
        "other": rules.external_cohort.output.table,
        "gathered": rules.external_cohort.output.result,
    }

    rule external_predict:
        input:
            **MODEL_INPUT,
            **OTHER_COHORT,
            other_array=of_external(stacked("bin")),
            other_header=of_external(stacked("json")),
            stamp=stamp("external_predict"),
        output:
            predictions=f"{RESULTS}/predictions/external/{{classifier}}.parquet",
            result=f"{OTHER.work}/predict/{{classifier}}.json",
        log:
            f"{LOGS}/external_predict/{{classifier}}.log",
        priority: cheapest_first
        threads: model_threads
        resources:
            **fitting(minutes=120, left_out=[]),
        params:
            job=lambda w, input, output: external.predict(
                cohort_in(input),
                external_cohort_in(input),
                PLAN.classifier(w.classifier),
                output.predictions,
            ),
        run:
            work(wildcards, input, output, params, log, threads)

    rule external_score:
        input:
            **COHORT,
            **OTHER_COHORT,
            fitted=rules.external_predict.output.result,
            predictions=rules.external_predict.output.predictions,
            draws=of_draws("result"),
            drawn=of_draws("predictions"),
            saved=lambda w: expand(
                rules.evaluate.output.predictions,
                **w,
                protocol=[p for p in PLAN.protocols_of(w.classifier) if p in COMPARED],
            ),
            stamp=stamp("external_score"),
        output:
            result=f"{OTHER.work}/score/{{classifier}}.json",
        log:
            f"{LOGS}/external_score/{{classifier}}.log",
        resources:
            **needs(minutes=15, times_input=12),
        params:
            job=lambda w, input, output: external.score(
                cohort_in(input),
                external_cohort_in(input),
                name=w.classifier,
                fitted=input.fitted,
                predictions=input.predictions,
                draws=input.draws,
                drawn=input.drawn,
                saved=input.saved,
                positive=SETTINGS.positive,
                seed=SETTINGS.seed,
                says_findings=w.classifier == PLAN.first_model(),
            ),
        run:
            work(wildcards, input, output, params, log)

    CLAIMED += expand(rules.external_score.output.result, classifier=PLAN.models)
