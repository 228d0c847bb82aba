# From recordings to clean windows and their features, one subject a job.

with lazy_imports():
    from eegleak.features import covariances

if not PLAN.is_table:

    rule survey:
        input:
            recordings=recording_files(PLAN.every_recording),
            stamp=stamp("survey", after=[]),
        output:
            plan=f"{WORK}/channels.json",
            survey=f"{WORK}/survey.json",
        log:
            f"{LOGS}/survey.log",
        priority: FIRST
        resources:
            **needs(minutes=60, mb=lambda w: PLAN.reading_mb(PLAN.every_recording)),
        params:
            job=lambda w, input, output: PLAN.survey(output),
        run:
            work(wildcards, input, output, params, log)

    rule preprocess:
        input:
            recordings=lambda w: recording_files(PLAN.recordings[w.subject]),
            # Under `error` everyone keeps their own channels, so one's change reruns no other.
            plan=[] if SETTINGS.bad_channels == "error" else rules.survey.output.plan,
            stamp=stamp("preprocess", after=[rules.survey.output.survey]),
        output:
            epochs=f"{RESULTS}/preprocessed/{{subject}}-epo.fif",
            notes=f"{WORK}/preprocessed/{{subject}}.json",
        log:
            f"{LOGS}/preprocess/{{subject}}.log",
        priority: FIRST
        group:
            "subjects"
        resources:
            **needs(minutes=30, mb=lambda w: PLAN.reading_mb(PLAN.recordings[w.subject])),
        params:
            job=lambda w, input, output: PLAN.preprocess(w.subject, input, output),
        run:
            work(wildcards, input, output, params, log)

    rule features:
        input:
            epochs=rules.preprocess.output.epochs,
            stamp=stamp("features", after=[rules.survey.output.survey]),
        output:
            features=f"{RESULTS}/features/{{subject}}.parquet",
        log:
            f"{LOGS}/features/{{subject}}.log",
        priority: FIRST
        group:
            "subjects"
        resources:
            **needs(minutes=20, mb=800, times_input=1),
        params:
            job=lambda w, input, output: PLAN.features(input, output),
        run:
            work(wildcards, input, output, params, log)

    rule covariances:
        input:
            epochs=rules.preprocess.output.epochs,
            stamp=stamp("covariances", after=[rules.survey.output.survey]),
        output:
            covariances=f"{WORK}/covariances/{{subject}}.npy",
        log:
            f"{LOGS}/covariances/{{subject}}.log",
        priority: FIRST
        group:
            "subjects"
        resources:
            **needs(minutes=20, mb=800, times_input=1),
        params:
            job=lambda w, input, output: covariances.run(input.epochs, output.covariances),
        run:
            work(wildcards, input, output, params, log)
