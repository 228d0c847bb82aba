# eegleak: what an EEG classifier scores on people it has never seen.
#
# source → windows → features → folds → predictions → statistics → summary → report

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
# In a checkout, run the package beside the rules, whichever one is installed.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))


include: "workflow/rules/common.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/signal.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/validation.smk"


rule all:
    default_target: True
    input:
        rules.size_check.output if PLAN.size_checking()["classifiers"] else [],
        rules.report.output,
        rules.summary.output,
        rules.per_subject.output.table,
        expand(rules.folds.output.exported, protocol=PLAN.protocols),
        for_each_evaluation(rules.evaluate.output.predictions),


onstart:
    lifecycle.start(workflow, PLAN)


onsuccess:
    lifecycle.succeed(PLAN)


onerror:
    lifecycle.fail(PLAN)
