# Collect every number in the summary, and draw the report from it.

from eegleak import __version__

CLASSIFIERS = list(PLAN.models)
RESULTS_OF = {
    "balanced": expand(rules.balanced.output.result, classifier=CLASSIFIERS, protocol=COMPARED),
    "identity": expand(
        rules.identity.output.result,
        subset=["all", "balanced"] if "balanced" in PLAN.analyses else ["all"],
    ),
    "per_subject": [rules.per_subject.output.result],
    "verdict": [rules.verdict.output.result],
    "covariates": [rules.covariates.output.result],
    "ladder": [rules.ladder.output.result],
    "nulls": [rules.nulls.output.result],
    "identity_map": [rules.identity_map.output.result],
    "erasure": [
        rules.erasure_check.output.result,
        *expand(rules.erasure.output.result, classifier=CLASSIFIERS, protocol=COMPARED),
    ],
    "calibration": expand(rules.calibration.output.result, classifier=CLASSIFIERS),
    "subject_curve": expand(rules.subject_curve.output.result, classifier=CLASSIFIERS),
}


rule summary:
    input:
        description=rules.cohort.output.description,
        parts=[
            *expand(rules.folds.output.result, protocol=PLAN.protocols),
            *for_each_evaluation(rules.evaluate.output.result),
            *(
                file
                for name, files in RESULTS_OF.items()
                if name in PLAN.analyses
                for file in files
            ),
        ],
    output:
        summary=f"{RESULTS}/summary.json",
        scores=f"{RESULTS}/scores.tsv",
    log:
        f"{LOGS}/summary.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(600, 10),
    params:
        job=lambda w: job(
            "report.summary",
            settings=SETTINGS.model_dump(exclude={"validation"}),
            version=__version__,
        ),
    run:
        work(params, input, output, log)


rule report:
    input:
        **COHORT,
        summary=rules.summary.output.summary,
        masks=expand(rules.folds.output.masks, protocol=PLAN.protocols),
    output:
        page=f"{RESULTS}/report.html",
        figures=directory(f"{RESULTS}/figures"),
    log:
        f"{LOGS}/report.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 4),
        runtime=minutes(15),
    params:
        job=lambda w: job("report.page"),
    run:
        work(params, input, output, log)
