# The claims whose folds are no protocol's. The verdict gathers what they score.

with lazy_imports():
    from eegleak.within_person import run as within_person


rule within_person:
    input:
        **MODEL_INPUT,
        stamp=stamp("within_person"),
    output:
        result=f"{WORK}/within_person/{{classifier}}.json",
    log:
        f"{LOGS}/within_person/{{classifier}}.log",
    priority: cheapest_first
    threads: model_threads
    resources:
        **fitting(minutes=240, left_out=[]),
    params:
        job=lambda w, input, output: within_person.run(
            cohort_in(input),
            PLAN.classifier(w.classifier),
            claims=PLAN.claims_within(w.classifier),
            chosen=SETTINGS.claim,
            positive=SETTINGS.positive,
        ),
    run:
        work(wildcards, input, output, params, log, threads)


WITHIN_PERSON = expand(rules.within_person.output.result, classifier=PLAN.tested_within())
CLAIMED = [*WITHIN_PERSON]
