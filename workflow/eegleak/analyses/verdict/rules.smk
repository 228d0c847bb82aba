with lazy_imports():
    from eegleak.analyses.verdict import compute as verdict, relabel

# What the analyses that build on the verdict read too.
HELD_OUT = {
    "drawn": for_each_draw(rules.draw.output.predictions),
    "predictions": for_each_evaluation(
        rules.evaluate.output.predictions, [*COMPARED, "stimulus_held_out"]
    ),
}


rule relabel:
    input:
        **MODEL_INPUT,
        stamp=stamp("relabel"),
    output:
        result=f"{WORK}/relabel/{{classifier}}.json",
    log:
        f"{LOGS}/relabel/{{classifier}}.log",
    priority: cheapest_first
    resources:
        **fitting(minutes=120, left_out=["dear", "prohibitive"]),
    params:
        job=lambda w, input, output: relabel.run(*refitting(w, input), FOLDS),
    run:
        work(wildcards, input, output, params, log)


rule verdict:
    input:
        **COHORT,
        **HELD_OUT,
        draws=for_each_draw(rules.draw.output.result),
        on_sites=for_each_evaluation(rules.evaluate.output.predictions, ["site_held_out"]),
        claimed=CLAIMED,
        tests=[
            rules.relabel.output.result.format(classifier=name)
            for name, entry in PLAN.entries.items()
            if entry.cost in ("cheap", "dear")
        ],
        stamp=stamp("verdict"),
    output:
        result=f"{WORK}/verdict.json",
    log:
        f"{LOGS}/verdict.log",
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: verdict.run(
            cohort_in(input),
            classifiers=SETTINGS.classifiers,
            positive=SETTINGS.positive,
            is_simulated=PLAN.is_simulated,
            draws=input.draws,
            drawn=input.drawn,
            predictions=input.predictions,
            on_sites=input.on_sites,
            tests=input.tests,
            claimed=input.claimed,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["verdict"] = [rules.verdict.output.result]
