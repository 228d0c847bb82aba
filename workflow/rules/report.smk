# Collect every number in the summary, and draw the report from it.

from eegleak import __version__
from eegleak.analyses.registry import ANALYSES


rule summary:
    input:
        description=rules.cohort.output.description,
        parts=[
            rules.size_check.output.result,
            *expand(rules.folds.output.result, protocol=PLAN.protocols),
            *for_each_evaluation(rules.evaluate.output.result),
            *(file for name in PLAN.analyses for file in RESULTS_OF[name]),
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
            settings=SETTINGS.model_dump(exclude={"validation", "network_threads"}),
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
        page=report(f"{RESULTS}/report.html", category="Audit"),
        methods_text=f"{RESULTS}/methods.txt",
        results_text=f"{RESULTS}/results.txt",
        references=f"{RESULTS}/references.bib",
        figures=report(
            directory(f"{RESULTS}/figures"),
            patterns=["{figure}.png"],
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/report.log",
    threads: 1
    resources:
        mem_mb=memory(1000, 4),
        runtime=minutes(15),
    params:
        job=lambda w: job(
            "report.page",
            reads=[ANALYSES[name].section for name in PLAN.analyses],
            also="".join(
                code_digest(module) for name in PLAN.analyses if (module := ANALYSES[name].figures)
            ),
        ),
    run:
        work(params, input, output, log)
