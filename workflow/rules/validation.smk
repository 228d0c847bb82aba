# The audit on cohorts whose truth is known. It is no part of `all`: ask for `validate`.

from eegleak.validation.cases import CASES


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
        runtime=minutes(30),
    params:
        job=lambda w: job(
            "validation.trials",
            name=w.case,
            case=CASES[w.case],
            cohorts=SETTINGS.validation.cohorts,
            seed=SETTINGS.seed,
        ),
    run:
        work(params, input, output, log)


rule validation_table:
    input:
        cases=lambda w: expand(rules.validation_case.output.result, case=validation_cases()),
    output:
        page=f"{RESULTS}/validation.md",
        table=f"{RESULTS}/validation.tsv",
    log:
        f"{LOGS}/validation.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(600),
    params:
        job=lambda w: job("validation.targets", seed=SETTINGS.seed),
    run:
        work(params, input, output, log)
