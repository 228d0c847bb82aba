# Print each model's verdict as soon as it is known.

with lazy_imports():
    from eegleak.report import early

# Measuring the artefacts reads every recording again, which the first answer should not wait for.
TO_COME = ["the check for artefacts"] if "artefacts" in PLAN.analyses and MEASURED else []


rule early_verdict:
    input:
        **COHORT,
        draws=of_own_draws(rules.draw.output.result),
        drawn=of_own_draws(rules.draw.output.predictions),
        predictions=of_protocols(rules.evaluate.output.predictions),
        evaluated=of_protocols(rules.evaluate.output.result),
        tests=lambda w: [f for f in rules.verdict.input.tests if Path(f).stem == w.classifier],
        claimed=claimed_so_far,
        checks=[
            *expand(rules.folds.output.result, protocol=PLAN.protocols),
            *(RESULTS_OF["covariates"] if "covariates" in PLAN.analyses else []),
        ],
        stamp=stamp("early_verdict"),
    output:
        said=f"{WORK}/early_verdict/{{classifier}}.txt",
    log:
        f"{LOGS}/early_verdict/{{classifier}}.log",
    priority: FIRST
    localrule: True
    resources:
        **needs(minutes=15, times_input=12),
    params:
        job=lambda w, input, output: early.run(
            cohort_in(input),
            StoredSettings(**SETTINGS.model_dump(exclude={"validation", "network_threads"})),
            verdict.run(
                cohort_in(input),
                classifiers=[w.classifier],
                positive=SETTINGS.positive,
                is_simulated=PLAN.is_simulated,
                draws=input.draws,
                drawn=input.drawn,
                predictions=input.predictions,
                tests=input.tests,
                claimed=input.claimed,
            ),
            drawn=input.drawn,
            predictions=input.predictions,
            parts=[*input.checks, *input.evaluated],
            to_come=TO_COME,
            said=output.said,
        ),
    run:
        work(wildcards, input, output, params, log)


EARLY_VERDICTS = expand(
    rules.early_verdict.output.said, classifier=PLAN.models if "verdict" in PLAN.analyses else []
)
