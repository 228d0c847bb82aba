from functools import cache

from eegleak.analyses.cohort.listing import listed

with lazy_imports():
    from eegleak.analyses.cohort import compute as participants

FEATURE_TABLE = [native_path(PLAN.source)] if PLAN.is_table else []
every_listed = cache(lambda: listed(SETTINGS, PLAN.every_recording, WORK))


rule participants:
    input:
        **COHORT,
        notes=PARTS["notes"],
        survey=PARTS["survey"],
        features=tracked(FEATURE_TABLE),
        stamp=stamp("participants"),
    output:
        result=f"{WORK}/participants.json",
        table=f"{RESULTS}/cohort.tsv",
    log:
        f"{LOGS}/participants.log",
    resources:
        **needs(minutes=15, times_input=4),
    params:
        job=lambda w, input, output: depending(
            participants.run(
                cohort_in(input),
                listed=every_listed(),
                notes=input.notes,
                survey=input.survey or None,
                features=(FEATURE_TABLE[0], PLAN.dataset) if PLAN.is_table else None,
                is_simulated=PLAN.is_simulated,
                table=output.table,
            ),
            reads=FEATURE_TABLE,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["cohort"] = [rules.participants.output.result]
