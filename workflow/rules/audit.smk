# The workflow of `eegleak audit`, which has a script in place of a config.
#
# watch → the first placebo, which finds how the labels can move → the others → summary → report

from eegleak import __version__
from eegleak.runner import dispatch
from eegleak.runner.audit_run import AuditRun
from eegleak.runner.jobs import job

PLAN = AuditRun(workflow, config).plan
RESULTS, WORK, LOGS = PLAN.results, PLAN.work, PLAN.logs
RUNNING = PLAN.running()
WATCHED = {"watched": f"{WORK}/watch.json", "people": f"{WORK}/people.npz"}


def work(params, input, output, log, threads=1):
    dispatch.dispatch(params.job, input, output, str(log[0]), RESULTS, threads)


rule watch:
    output:
        result=WATCHED["watched"],
        people=WATCHED["people"],
        labels=f"{WORK}/labels.npz",
        printed=f"{WORK}/output.txt",
    log:
        f"{LOGS}/watch.log",
    threads: workflow.cores
    params:
        job=lambda w: job("audit.runs:watch", **RUNNING),
    run:
        work(params, input, output, log, threads)


rule first_placebo:
    input:
        **WATCHED,
        labels=rules.watch.output.labels,
    output:
        result=f"{WORK}/first_placebo.json",
    log:
        f"{LOGS}/placebo/1.log",
    priority: 1
    params:
        job=lambda w: job("audit.runs:first_placebo", **RUNNING),
    run:
        work(params, input, output, log)


rule placebo:
    input:
        **rules.first_placebo.input,
        first=rules.first_placebo.output.result,
    output:
        result=rf"{WORK}/placebo/{{draw,\d+}}.json",
    log:
        f"{LOGS}/placebo/{{draw}}.log",
    params:
        job=lambda w: job("audit.runs:placebo", **RUNNING, draw=int(w.draw)),
    run:
        work(params, input, output, log)


rule summary:
    input:
        watched=WATCHED["watched"],
        placebos=[
            rules.first_placebo.output.result,
            *expand(rules.placebo.output.result, draw=range(2, PLAN.placebos + 1)),
        ],
    output:
        summary=f"{RESULTS}/summary.json",
    log:
        f"{LOGS}/summary.log",
    params:
        job=lambda w: job(
            "audit.verdict",
            settings={"name": PLAN.name, "script": PLAN.script.path.name},
            version=__version__,
        ),
    run:
        work(params, input, output, log)


rule report:
    default_target: True
    input:
        summary=rules.summary.output.summary,
    output:
        page=f"{RESULTS}/report.html",
    log:
        f"{LOGS}/report.log",
    params:
        job=lambda w: job("audit.page"),
    run:
        work(params, input, output, log)
