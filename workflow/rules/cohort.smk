# Join everyone into one table of windows. No later stage knows where the data came from.

with lazy_imports():
    from eegleak.features import stack

if PLAN.is_table:
    PARTS = {
        "features": [rules.import_table.output.rows],
        "notes": [rules.import_table.output.notes],
        "survey": [],
    }
else:
    PARTS = {
        "features": expand(rules.features.output.features, subject=PLAN.recordings),
        "notes": expand(rules.preprocess.output.notes, subject=PLAN.recordings),
        "survey": rules.survey.output.survey,
    }


rule cohort:
    input:
        **PARTS,
        people=rules.people.output.result if PLAN.manifest.people_sheet else [],
        stamp=stamp("cohort", after=[]),
    output:
        **COHORT,
    log:
        f"{LOGS}/cohort.log",
    resources:
        **needs(minutes=30, mb=800, times_input=10),
    params:
        job=lambda w, input, output: PLAN.cohort(input, output),
    run:
        work(wildcards, input, output, params, log)


if not PLAN.is_table:

    rule stack:
        input:
            table=rules.cohort.output.table,
            epochs=expand(rules.preprocess.output.epochs, subject=PLAN.recordings),
            covariances=lambda w: expand(
                rules.covariances.output.covariances,
                subject=PLAN.recordings if w.kind == "covariances" else [],
            ),
            stamp=stamp("stack", after=[]),
        output:
            array=f"{WORK}/{{kind}}.bin",
            header=f"{WORK}/{{kind}}.json",
        log:
            f"{LOGS}/stack/{{kind}}.log",
        priority: FIRST
        resources:
            **needs(minutes=60, mb=1200),
        params:
            job=lambda w, input, output: stack.run(
                input.table, input.epochs, output.array, output.header, input.covariances or None
            ),
        run:
            work(wildcards, input, output, params, log)
