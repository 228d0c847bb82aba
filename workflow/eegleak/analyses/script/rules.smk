# The user's own script runs on the real labels (draw 0), on each placebo, and on emptied files.

from eegleak.runner.script_plan import downloads

if SETTINGS.script:

    rule placebo:
        input:
            tracked=tracked(downloads(PLAN)),
        output:
            result=rf"{WORK}/script/{{draw,\d+}}.json",
            printed=rf"{WORK}/script/{{draw,\d+}}/output.txt",
        log:
            f"{LOGS}/placebo/{{draw}}.log",
        priority: lambda wildcards: 6 if wildcards.draw == "0" else 3
        threads: 1
        resources:
            mem_mb=memory(4000),
            runtime=minutes(250),
        params:
            job=lambda w: job("placebos.runs", **PLAN.running_script, draw=int(w.draw)),
        run:
            work(params, input, output, log)

    rule emptied:
        input:
            **after(rules.placebo.output.result.format(draw=0)),
        output:
            result=f"{WORK}/script/emptied.json",
        log:
            f"{LOGS}/placebo/emptied.log",
        priority: 6
        threads: 1
        resources:
            mem_mb=memory(4000),
            runtime=minutes(250),
        params:
            job=lambda w: job(
                "placebos.runs:on_nothing",
                **PLAN.running_script,
                placebos=SETTINGS.script.placebos,
            ),
        run:
            work(params, input, output, log)

    rule script_verdict:
        input:
            **COHORT,
            runs=expand(rules.placebo.output.result, draw=range(SETTINGS.script.placebos + 1)),
            emptied=rules.emptied.output.result,
        output:
            result=f"{WORK}/script.json",
        log:
            f"{LOGS}/script.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=memory(1000, 4),
        params:
            job=lambda w: job(
                "analyses.script.compute",
                {"analysis": "script"},
                metric=SETTINGS.script.metric,
                is_alone=not PLAN.models,
            ),
        run:
            work(params, input, output, log)

    RESULTS_OF["script"] = [rules.script_verdict.output.result]
