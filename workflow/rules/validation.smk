# The audit on cohorts whose truth is known. It is no part of `all`: ask for `validate`.

from eegleak.validation import cases


rule validate:
    input:
        f"{RESULTS}/validation.md",


rule validation_case:
    input:
        unpack(real_cohort),
    output:
        result=f"{WORK}/validation/{{case}}.json",
    log:
        f"{LOGS}/validation/{{case}}.log",
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=minutes(60),
    params:
        job=lambda w: job(**cases.job_of(w.case, SETTINGS.validation.cohorts), seed=SETTINGS.seed),
    run:
        work(params, input, output, log)


rule validation_table:
    input:
        cases=lambda w: expand(
            rules.validation_case.output.result, case=cases.chosen(SETTINGS.validation)
        ),
    output:
        page=f"{RESULTS}/validation.md",
        table=f"{RESULTS}/validation.tsv",
    log:
        f"{LOGS}/validation.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(1500),
    params:
        job=lambda w: job("validation.targets", seed=SETTINGS.seed),
    run:
        work(params, input, output, log)
