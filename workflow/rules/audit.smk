# The workflow of `eegleak audit`, which has a script in place of a config.
#
# watch → the first placebo, which finds how the labels can move → the others → summary → report
#       → the first run with people held out → the others → placebos with people held out ↗

from eegleak import __version__
from eegleak.runner import dispatch
from eegleak.runner.audit_run import AuditRun
from eegleak.runner.jobs import job

PLAN = AuditRun(workflow, config).plan
RESULTS, WORK, LOGS = PLAN.results, PLAN.work, PLAN.logs
RUNNING = PLAN.running()
WATCHED = {"watched": f"{WORK}/watch.json", "people": f"{WORK}/people.npz"}

MOST_RUNS_HELD_OUT = 10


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


rule first_held_out:
    input:
        **WATCHED,
    output:
        result=f"{WORK}/first_held_out.json",
    log:
        f"{LOGS}/held_out/0.log",
    priority: 1
    params:
        job=lambda w: job("audit.held_out:first", **RUNNING),
    run:
        work(params, input, output, log)


rule held_out:
    input:
        **WATCHED,
        first=rules.first_held_out.output.result,
    output:
        result=rf"{WORK}/held_out/{{turn,\d+}}.json",
    log:
        f"{LOGS}/held_out/{{turn}}.log",
    params:
        job=lambda w: job("audit.held_out:further", **RUNNING, turn=int(w.turn)),
    run:
        work(params, input, output, log)


HELD_OUT = [
    rules.first_held_out.output.result,
    *expand(rules.held_out.output.result, turn=range(1, MOST_RUNS_HELD_OUT)),
]


rule mended:
    input:
        **rules.placebo.input,
        held_out=HELD_OUT,
    output:
        result=rf"{WORK}/mended/{{draw,\d+}}.json",
    log:
        f"{LOGS}/mended/{{draw}}.log",
    params:
        job=lambda w: job("audit.held_out:on_placebo", **RUNNING, draw=int(w.draw)),
    run:
        work(params, input, output, log)


rule summary:
    input:
        watched=WATCHED["watched"],
        placebos=[
            rules.first_placebo.output.result,
            *expand(rules.placebo.output.result, draw=range(2, PLAN.placebos + 1)),
        ],
        held_out=HELD_OUT,
        mended=expand(
            rules.mended.output.result,
            draw=range(1, min(PLAN.placebos, MOST_RUNS_HELD_OUT) + 1),
        ),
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
