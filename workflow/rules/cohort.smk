# Join everyone into one table of windows. No later stage knows where the data came from.


rule cohort:
    input:
        unpack(cohort_parts),
        **PEOPLE,
    output:
        table=COHORT["cohort_table"],
        description=COHORT["cohort_description"],
    log:
        f"{LOGS}/cohort.log",
    threads: 1
    resources:
        mem_mb=memory(800, 10),
        runtime=minutes(30),
    params:
        job=lambda w: job("cohort.gather", **PLAN.gathering()),
    run:
        work(params, input, output, log)


rule stack:
    input:
        unpack(stacked_parts),
        table=rules.cohort.output.table,
    output:
        array=f"{WORK}/{{kind}}.bin",
        header=f"{WORK}/{{kind}}.json",
    log:
        f"{LOGS}/stack/{{kind}}.log",
    priority: 4
    threads: 1
    resources:
        mem_mb=memory(1200),
        runtime=minutes(60),
    params:
        job=lambda w: job("features.stack"),
    run:
        work(params, input, output, log)
