# From recordings to clean windows and their features, one subject a job.

if not PLAN.is_table:

    rule survey:
        input:
            tracked=tracked(PLAN.files_of(PLAN.every_recording)),
        output:
            plan=f"{WORK}/channels.json",
            survey=f"{WORK}/survey.json",
        log:
            f"{LOGS}/survey.log",
        priority: 10
        threads: 1
        resources:
            mem_mb=lambda w, attempt: PLAN.reading_mb(PLAN.every_recording) * 2 ** (attempt - 1),
            runtime=minutes(60),
        params:
            job=lambda w: job("signal.survey", **PLAN.surveying()),
        run:
            work(params, input, output, log)

    rule preprocess:
        input:
            unpack(channel_plan),
            tracked=lambda w: tracked(PLAN.files_of(PLAN.recordings[w.subject])),
        output:
            epochs=f"{RESULTS}/preprocessed/{{subject}}-epo.fif",
            notes=f"{WORK}/preprocessed/{{subject}}.json",
        log:
            f"{LOGS}/preprocess/{{subject}}.log",
        group:
            "subjects"
        threads: 1
        resources:
            mem_mb=lambda w, attempt: PLAN.reading_mb(PLAN.recordings[w.subject])
            * 2 ** (attempt - 1),
            runtime=minutes(30),
        params:
            job=lambda w: job("signal.preprocess", **PLAN.preprocessing(w.subject)),
        run:
            work(params, input, output, log)

    rule features:
        input:
            epochs=rules.preprocess.output.epochs,
        output:
            features=f"{RESULTS}/features/{{subject}}.parquet",
        log:
            f"{LOGS}/features/{{subject}}.log",
        group:
            "subjects"
        threads: 1
        resources:
            mem_mb=memory(800, 1),
            runtime=minutes(20),
        params:
            job=lambda w: job("features.extract", **PLAN.describing()),
        run:
            work(params, input, output, log)

    rule covariances:
        input:
            epochs=rules.preprocess.output.epochs,
        output:
            covariances=f"{WORK}/covariances/{{subject}}.npy",
        log:
            f"{LOGS}/covariances/{{subject}}.log",
        priority: 4
        group:
            "subjects"
        threads: 1
        resources:
            mem_mb=memory(800, 1),
            runtime=minutes(20),
        params:
            job=lambda w: job("features.covariances"),
        run:
            work(params, input, output, log)
