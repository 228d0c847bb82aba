# The audit on cohorts whose truth is known. It is no part of `all`: ask for `validate`.

with lazy_imports():
    from eegleak.validation import run_case, targets


rule validate:
    input:
        f"{RESULTS}/validation.md",


rule validation_case:
    input:
        table=of_earlier_run("cohort.parquet"),
        description=of_earlier_run("cohort.json"),
        stamp=stamp("validation_case", after=[]),
    output:
        result=f"{WORK}/validation/{{case}}.json",
    log:
        f"{LOGS}/validation/{{case}}.log",
    resources:
        **needs(minutes=60, mb=800),
    params:
        job=lambda w, input, output: run_case.run(
            w.case,
            SETTINGS.validation.cohorts,
            SETTINGS.seed,
            cohort_in(input) if input.table else None,
        ),
    run:
        work(wildcards, input, output, params, log)


rule validation_table:
    input:
        cases=lambda w: expand(
            rules.validation_case.output.result, case=cases.chosen(SETTINGS.validation)
        ),
        stamp=stamp("validation_table", after=[]),
    output:
        page=f"{RESULTS}/validation.md",
        table=f"{RESULTS}/validation.tsv",
    log:
        f"{LOGS}/validation.log",
    localrule: True
    resources:
        **needs(minutes=15, mb=1500),
    params:
        job=lambda w, input, output: targets.run(
            input.cases, SETTINGS.seed, output.page, output.table
        ),
    run:
        work(wildcards, input, output, params, log)
