with lazy_imports():
    from eegleak.analyses.saved_models import compute as saved_models
    from eegleak.predict import folder as model_folder


rule fit_on_everyone:
    input:
        **MODEL_INPUT,
        stamp=stamp("fit_on_everyone"),
    output:
        model=f"{WORK}/saved_models/{{classifier}}.joblib",
        result=f"{WORK}/saved_models/{{classifier}}.json",
    log:
        f"{LOGS}/fit_on_everyone/{{classifier}}.log",
    priority: slowest_first
    resources:
        **fitting(minutes=240, left_out=[]),
    params:
        job=lambda w, input, output: saved_models.run(
            cohort_in(input), PLAN.classifier(w.classifier), output.model
        ),
    run:
        work(wildcards, input, output, params, log)


# The cards quote the summary. They are a job of their own, so that a new score refits nothing.
rule model_cards:
    input:
        **COHORT,
        summary=f"{RESULTS}/summary.json",
        fitted=expand(rules.fit_on_everyone.output.model, classifier=PLAN.models),
        stamp=stamp("model_cards"),
    output:
        folder=directory(f"{RESULTS}/models"),
    log:
        f"{LOGS}/model_cards.log",
    localrule: True
    resources:
        **needs(minutes=15, mb=600),
    params:
        job=lambda w, input, output: model_folder.run(
            input.table,
            input.summary,
            input.fitted,
            reading=PLAN.reading,
            units=sorted({r.unit or PLAN.reading.unit for r in PLAN.every_recording}),
            folder=output.folder,
        ),
    run:
        work(wildcards, input, output, params, log)


RESULTS_OF["saved_models"] = expand(rules.fit_on_everyone.output.result, classifier=PLAN.models)
SAVED_MODELS = [rules.model_cards.output.folder] if "saved_models" in PLAN.analyses else []
