# Collect every number in the summary, and draw the report from it.

from eegleak import __version__
from eegleak.runner.digests import code_digest

with lazy_imports():
    from eegleak.analyses.settings import StoredSettings
    from eegleak.report import page, summary

SHOWN = [registry.ANALYSES[name] for name in PLAN.analyses]


rule summary:
    input:
        description=rules.cohort.output.description,
        parts=[
            rules.size_check.output.result,
            *expand(rules.folds.output.result, protocol=PLAN.protocols),
            *for_each_evaluation(rules.evaluate.output.result),
            *(file for name in PLAN.analyses for file in RESULTS_OF[name]),
        ],
        stamp=stamp("summary", after=[]),
    output:
        summary=f"{RESULTS}/summary.json",
        scores=f"{RESULTS}/scores.tsv",
    log:
        f"{LOGS}/summary.log",
    localrule: True
    resources:
        **needs(minutes=15, mb=600, times_input=10),
    params:
        job=lambda w, input, output: summary.run(
            settings=StoredSettings(
                **SETTINGS.model_dump(exclude={"validation", "network_threads"})
            ),
            version=__version__,
            description=input.description,
            parts=input.parts,
            summary=output.summary,
            scores=output.scores,
        ),
    run:
        work(wildcards, input, output, params, log)


rule report:
    input:
        **COHORT,
        summary=rules.summary.output.summary,
        masks=expand(rules.folds.output.masks, protocol=PLAN.protocols),
        stamp=stamp("report", after=[]),
    output:
        page=report(f"{RESULTS}/report.html", category="Audit"),
        methods_text=f"{RESULTS}/methods.txt",
        results_text=f"{RESULTS}/results.txt",
        references=f"{RESULTS}/references.bib",
        tripod_table=f"{RESULTS}/tripod.tsv",
        figures=report(
            directory(f"{RESULTS}/figures"),
            patterns=["{figure}.png"],
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/report.log",
    resources:
        **needs(minutes=15, mb=1000, times_input=4),
    params:
        job=lambda w, input, output: depending(
            page.run(
                cohort_in(input),
                input.summary,
                input.masks,
                page=output.page,
                figures=output.figures,
                methods_text=output.methods_text,
                results_text=output.results_text,
                references=output.references,
                tripod_table=output.tripod_table,
            ),
            reads=[analysis.section for analysis in SHOWN],
            digests=[code_digest(analysis.figures) for analysis in SHOWN if analysis.figures],
        ),
    run:
        work(wildcards, input, output, params, log)
