# The user's own script runs on the real labels (draw 0), on each placebo, and on emptied files.

from eegleak.runner.script_plan import script_arguments, script_digests, script_reads

with lazy_imports():
    from eegleak.analyses.script import compute as script_verdict
    from eegleak.placebos import runs as placebo_runs

if SETTINGS.script:
    SCRIPT, RUNNING = SETTINGS.script, script_arguments(PLAN)
    SCRIPT_READS, SCRIPT_CODE = script_reads(PLAN), script_digests(PLAN)

    rule placebo:
        input:
            downloads=(
                recording_files(PLAN.every_recording)
                if PLAN.manifest.made_by == "download"
                else []
            ),
            stamp=stamp("placebo", after=[]),
        output:
            result=rf"{WORK}/script/{{draw,\d+}}.json",
            printed=rf"{WORK}/script/{{draw,\d+}}/output.txt",
        log:
            f"{LOGS}/placebo/{{draw}}.log",
        priority: lambda wildcards: 6 if wildcards.draw == "0" else 3
        resources:
            **needs(minutes=250, mb=4000),
        params:
            job=lambda w, input, output: depending(
                placebo_runs.run(**RUNNING, draw=int(w.draw), printed=output.printed),
                SCRIPT_READS,
                SCRIPT_CODE,
            ),
            analysis="script",
        run:
            work(wildcards, input, output, params, log)

    rule emptied:
        input:
            real=rules.placebo.output.result.format(draw=0),
            stamp=stamp("emptied", after=[]),
        output:
            result=f"{WORK}/script/emptied.json",
        log:
            f"{LOGS}/placebo/emptied.log",
        priority: 6
        resources:
            **needs(minutes=250, mb=4000),
        params:
            job=lambda w, input, output: depending(
                placebo_runs.on_nothing(**RUNNING, placebos=SCRIPT.placebos),
                SCRIPT_READS,
                SCRIPT_CODE,
            ),
            analysis="script",
        run:
            work(wildcards, input, output, params, log)

    rule script_verdict:
        input:
            **COHORT,
            runs=expand(rules.placebo.output.result, draw=range(SCRIPT.placebos + 1)),
            emptied=rules.emptied.output.result,
            stamp=stamp("script_verdict", after=[]),
        output:
            result=f"{WORK}/script.json",
        log:
            f"{LOGS}/script.log",
        localrule: True
        resources:
            **needs(minutes=15, mb=1000, times_input=4),
        params:
            job=lambda w, input, output: script_verdict.run(
                cohort_in(input),
                input.runs,
                input.emptied,
                SCRIPT.metric,
                is_alone=not PLAN.models,
            ),
        run:
            work(wildcards, input, output, params, log)

    RESULTS_OF["script"] = [rules.script_verdict.output.result]
