"""A job: one rule with its wildcards filled in, as the judge of staleness and a worker see it."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from pydantic_core import to_json

from eegleak.runner.calls import Call
from eegleak.runner.digests import code_digest

Files = Mapping[str, str | list[str]]
STAMP = "stamp"  # the name of the input that only tells Snakemake whether to run a job


@dataclass
class Job:
    """`key` is a digest of the call and its code. What the call returns is saved as `result`.

    `skips` holds the fields of the entry in `skipped`, for a job that may not be applicable.
    """

    call: Call
    key: str
    inputs: list[str]
    users_files: list[str]
    outputs: list[str]
    result: str | None
    skips: dict[str, str]
    log: str
    results: str
    threads: int = 1

    @classmethod
    def of(
        cls, results: str, wildcards: Any, inputs: Files, outputs: Files, params: Any, log: str
    ) -> Self:
        """`wildcards` and `params` are Snakemake's own lists of named values."""
        calls: list[Call] = list(params.job.with_nested())
        unused = tuple(module for call in calls for module in call.unused)
        code = [code_digest(call.module, unused) for call in calls]
        # An analysis is named by its folder, unless its code lies elsewhere.
        folders = (c.module.split(".")[1] for c in calls if c.module.startswith("analyses."))
        analysis = getattr(params, "analysis", next(folders, None))
        within = {name: wildcards[name] for name in ("classifier", "subset") if wildcards.get(name)}
        return cls(
            call=params.job,
            key=hashlib.sha256(to_json([params.job, code])).hexdigest(),
            inputs=list(_paths(inputs)),
            users_files=[path for call in calls for path in call.reads],
            outputs=list(_paths(outputs)),
            result=str(outputs["result"]) if "result" in outputs else None,
            skips={"analysis": analysis, **within} if analysis else {},
            log=log,
            results=results,
        )

    @classmethod
    def of_rule(cls, results: str, rule: Any, wildcards: Any) -> Self:
        """From `rules.<name>`, for an input function, which is given nothing but the wildcards."""
        values = dict(wildcards.items())

        def filled(item: Any) -> Any:
            if callable(item):
                return item(wildcards)
            return list(map(filled, item)) if isinstance(item, list) else str(item).format(**values)

        inputs = {name: filled(item) for name, item in rule.input.items() if name != STAMP}
        outputs = {name: filled(item) for name, item in rule.output.items()}
        params = SimpleNamespace(**dict(rule.params.items()))
        params.job = params.job(wildcards, SimpleNamespace(**inputs), SimpleNamespace(**outputs))
        return cls.of(results, wildcards, inputs, outputs, params, filled(rule.log[0]))

    @property
    def reads_external_cohort(self) -> bool:
        return self.log.startswith(f"{self.results}/logs/external/")

    @property
    def record(self) -> Path | None:
        """None for a download, which lies outside the results and has a published checksum."""
        first, results = min(self.outputs), f"{self.results}/"
        if not first.startswith(results):
            return None
        return Path(self.results, "work", "records", f"{first.removeprefix(results)}.record")


def _paths(named: Files) -> Iterator[str]:
    for name, files in named.items():
        if name != STAMP:
            yield from map(str, files if isinstance(files, list) else [files])
