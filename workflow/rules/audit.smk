# The workflow of `eegleak audit`, which has a script in place of a config.
#
# watch → the first placebo, which finds how the labels can move → the others → summary → report
#       → the first run with people held out → the others → placebos with people held out ↗

from eegleak import __version__
from eegleak.runner.audit_run import AuditRun
from eegleak.runner.calls import lazy_imports

with lazy_imports():
    from eegleak.audit import held_out, page, runs, verdict

RUN = AuditRun(workflow, config)
PLAN, work, of_script, watched = RUN.plan, RUN.work, RUN.of_script, RUN.after_watch
RESULTS, WORK, LOGS = RUN.results, f"{RUN.results}/work/audit", f"{RUN.results}/logs"
WATCHED = {"watched": RUN.watched, "people": f"{WORK}/people.npz"}
MOST_RUNS_HELD_OUT = 10

stamp = lambda name: lambda wildcards: RUN.stamp(getattr(rules, name), wildcards, [])


rule watch:
    input:
        stamp=stamp("watch"),
    output:
        result=WATCHED["watched"],
        people=WATCHED["people"],
        labels=f"{WORK}/labels.npz",
        printed=f"{WORK}/output.txt",
    log:
        f"{LOGS}/watch.log",
    threads: workflow.cores
    params:
        job=lambda w, input, output: of_script(
            runs.watch(PLAN.script, PLAN.subject, output.people, output.labels, output.printed)
        ),
    run:
        work(wildcards, input, output, params, log, threads)
        RUN.tell_what_watch_found()


rule first_placebo:
    input:
        **WATCHED,
        labels=rules.watch.output.labels,
        stamp=stamp("first_placebo"),
    output:
        result=f"{WORK}/first_placebo.json",
    log:
        f"{LOGS}/placebo/1.log",
    priority: 1
    params:
        job=lambda w, input, output: of_script(runs.first_placebo(*watched(input), input.labels)),
    run:
        work(wildcards, input, output, params, log)


PLACEBO_INPUT = {
    **WATCHED,
    "labels": rules.watch.output.labels,
    "first": rules.first_placebo.output.result,
}


rule placebo:
    input:
        **PLACEBO_INPUT,
        stamp=stamp("placebo"),
    output:
        result=rf"{WORK}/placebo/{{draw,\d+}}.json",
    log:
        f"{LOGS}/placebo/{{draw}}.log",
    params:
        job=lambda w, input, output: of_script(
            runs.placebo(*watched(input), input.labels, input.first, int(w.draw))
        ),
    run:
        work(wildcards, input, output, params, log)


rule first_held_out:
    input:
        **WATCHED,
        stamp=stamp("first_held_out"),
    output:
        result=f"{WORK}/first_held_out.json",
    log:
        f"{LOGS}/held_out/0.log",
    priority: 1
    params:
        job=lambda w, input, output: of_script(held_out.first(*watched(input))),
    run:
        work(wildcards, input, output, params, log)


rule held_out:
    input:
        **WATCHED,
        first=rules.first_held_out.output.result,
        stamp=stamp("held_out"),
    output:
        result=rf"{WORK}/held_out/{{turn,\d+}}.json",
    log:
        f"{LOGS}/held_out/{{turn}}.log",
    params:
        job=lambda w, input, output: of_script(
            held_out.further(*watched(input), input.first, int(w.turn))
        ),
    run:
        work(wildcards, input, output, params, log)


HELD_OUT = [
    rules.first_held_out.output.result,
    *expand(rules.held_out.output.result, turn=range(1, MOST_RUNS_HELD_OUT)),
]


rule mended:
    input:
        **PLACEBO_INPUT,
        held_out=HELD_OUT,
        stamp=stamp("mended"),
    output:
        result=rf"{WORK}/mended/{{draw,\d+}}.json",
    log:
        f"{LOGS}/mended/{{draw}}.log",
    params:
        job=lambda w, input, output: of_script(
            held_out.on_placebo(
                *watched(input), input.labels, input.first, input.held_out, int(w.draw)
            )
        ),
    run:
        work(wildcards, input, output, params, log)


rule summary:
    input:
        watched=WATCHED["watched"],
        placebos=[
            rules.first_placebo.output.result,
            *expand(rules.placebo.output.result, draw=range(2, PLAN.placebos + 1)),
        ],
        held_out=HELD_OUT,
        mended=expand(
            rules.mended.output.result, draw=range(1, min(PLAN.placebos, MOST_RUNS_HELD_OUT) + 1)
        ),
        stamp=stamp("summary"),
    output:
        summary=f"{RESULTS}/summary.json",
    log:
        f"{LOGS}/summary.log",
    params:
        job=lambda w, input, output: verdict.run(
            settings={"name": PLAN.name, "script": PLAN.script.path.name},
            version=__version__,
            watched=input.watched,
            placebos=input.placebos,
            held_out=input.held_out,
            mended=input.mended,
            summary=output.summary,
        ),
    run:
        work(wildcards, input, output, params, log)


rule report:
    default_target: True
    input:
        summary=rules.summary.output.summary,
        stamp=stamp("report"),
    output:
        page=f"{RESULTS}/report.html",
    log:
        f"{LOGS}/report.log",
    params:
        job=lambda w, input, output: page.run(input.summary, output.page),
    run:
        work(wildcards, input, output, params, log)
