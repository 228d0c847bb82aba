# Make or fetch the data, where it is not the user's own recordings.

from eegleak.sources import eegmat, simulated
from eegleak.sources.checksums import CHECKSUM_LIST
from eegleak.sources.table_size import import_mb

with lazy_imports():
    from eegleak.sources import download, people_sheet, synthetic_eeg

if PLAN.manifest.made_by == "simulate":
    KINDS = simulated.RECORDINGS[PLAN.dataset.label_level]

    rule simulate:
        input:
            stamp=stamp("simulate", after=[]),
        output:
            file=f"{WORK}/simulated/{{subject}}_{{label,{one_of(KINDS)}}}_raw.fif",
        log:
            f"{LOGS}/simulate/{{subject}}_{{label}}.log",
        priority: FIRST
        group:
            "simulate"
        resources:
            **needs(minutes=5, mb=600),
        params:
            job=lambda w, input, output: synthetic_eeg.run(
                PLAN.dataset, SETTINGS.seed, w.subject, w.label, output.file
            ),
        run:
            work(wildcards, input, output, params, log)


if FETCHED := [own for own in PLAN.cohorts if own.manifest.made_by == "download"]:
    CHECKSUMS = f"{eegmat.DOWNLOAD_FOLDER}/{CHECKSUM_LIST}"
    PUBLISHED = rf"Subject\d\d_[12]\.edf|subject-info\.csv|{CHECKSUM_LIST}"

    # This runs where Snakemake does, since a cluster's nodes may have no internet.
    rule download:
        input:
            checksums=lambda w: [] if w.name == CHECKSUM_LIST else CHECKSUMS,
            stamp=stamp("download", after=[]),
        output:
            file=f"{eegmat.DOWNLOAD_FOLDER}/{{name,{PUBLISHED}}}",
        log:
            f"{LOGS}/download/{{name}}.log",
        localrule: True
        params:
            job=lambda w, input, output: download.run(
                FETCHED[0].dataset.url, output.file, input.checksums or None
            ),
        run:
            work(wildcards, input, output, params, log)


if PLAN.manifest.people_sheet:
    PEOPLE_SHEET = Path(PLAN.manifest.people_sheet)

    rule people:
        input:
            sheet=str(PEOPLE_SHEET) if PLAN.is_made_here else tracked([PEOPLE_SHEET]),
            stamp=stamp("people", after=[]),
        output:
            result=f"{WORK}/people.json",
        log:
            f"{LOGS}/people.log",
        resources:
            **needs(minutes=5, mb=600),
        params:
            job=lambda w, input, output: depending(
                people_sheet.run(
                    PEOPLE_SHEET,
                    names=PLAN.dataset.covariates,
                    recordings=[(r.subject, r.name) for r in PLAN.every_recording],
                ),
                reads=[] if PLAN.is_made_here else [PEOPLE_SHEET],
            ),
        run:
            work(wildcards, input, output, params, log)


if PLAN.manifest.made_by == "split_table":

    rule split_table:
        input:
            table=tracked([native_path(PLAN.source)]),
            stamp=stamp("split_table", after=[]),
        output:
            files=[recording.path for recording in PLAN.every_recording],
        log:
            f"{LOGS}/split_table.log",
        resources:
            **needs(minutes=30, mb=import_mb(native_path(PLAN.source))),
        params:
            job=lambda w, input, output: PLAN.split_table(output),
        run:
            work(wildcards, input, output, params, log)


if PLAN.is_table:

    rule import_table:
        input:
            table=tracked([native_path(PLAN.source)]),
            stamp=stamp("import_table", after=[]),
        output:
            features=directory(f"{RESULTS}/features"),
            rows=f"{WORK}/table.parquet",
            notes=f"{WORK}/table.json",
        log:
            f"{LOGS}/import_table.log",
        resources:
            **needs(minutes=30, mb=import_mb(native_path(PLAN.source))),
        params:
            job=lambda w, input, output: PLAN.import_table(output),
        run:
            work(wildcards, input, output, params, log)
