# Make or fetch the data, where it is not the user's own recordings.

from eegleak.sources import eegmat, simulated
from eegleak.sources.checksums import CHECKSUM_LIST
from eegleak.sources.table_size import import_mb

if PLAN.manifest.made_by == "simulate":
    KINDS = simulated.RECORDINGS[PLAN.dataset.label_level]

    rule simulate:
        output:
            file=f"{WORK}/simulated/{{subject}}_{{label,{one_of(KINDS)}}}_raw.fif",
        log:
            f"{LOGS}/simulate/{{subject}}_{{label}}.log",
        group:
            "simulate"
        threads: 1
        resources:
            mem_mb=memory(600),
            runtime=minutes(5),
        params:
            job=lambda w: job(
                "sources.synthetic_eeg",
                dataset=PLAN.dataset,
                seed=SETTINGS.seed,
                subject=w.subject,
                label=w.label,
            ),
        run:
            work(params, input, output, log)


if PLAN.manifest.made_by == "download":

    # These run where Snakemake does, since a cluster's nodes may have no internet. They take no
    # params: a file that matched its checksum is right whatever fetched it.
    rule download_checksums:
        output:
            file=f"{eegmat.DOWNLOAD_FOLDER}/{CHECKSUM_LIST}",
        log:
            f"{LOGS}/download/checksums.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=300,
        run:
            download(input, output, log)

    rule download:
        input:
            checksums=rules.download_checksums.output.file,
        output:
            file=rf"{eegmat.DOWNLOAD_FOLDER}/{{name,Subject\d\d_[12]\.edf|subject-info\.csv}}",
        log:
            f"{LOGS}/download/{{name}}.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=300,
        run:
            download(input, output, log)


PEOPLE = {}
if PLAN.manifest.people_sheet:
    PEOPLE_SHEET = Path(PLAN.manifest.people_sheet)
    PEOPLE["people"] = f"{WORK}/people.json"

    rule people:
        input:
            tracked=tracked([PEOPLE_SHEET]),
        output:
            result=PEOPLE["people"],
        log:
            f"{LOGS}/people.log",
        threads: 1
        resources:
            mem_mb=memory(600),
            runtime=minutes(5),
        params:
            job=lambda w: job(
                "sources.people_sheet",
                reads=[] if PLAN.is_made_here else [PEOPLE_SHEET],
                file=PEOPLE_SHEET,
                names=PLAN.dataset.covariates,
                recordings=[(r.subject, r.name) for r in PLAN.every_recording],
            ),
        run:
            work(params, input, output, log)


if PLAN.manifest.made_by == "split_table":

    rule split_table:
        input:
            tracked=tracked([native_path(PLAN.dataset.path)]),
        output:
            files=[recording.path for recording in PLAN.every_recording],
        log:
            f"{LOGS}/split_table.log",
        threads: 1
        resources:
            mem_mb=memory(import_mb(native_path(PLAN.dataset.path))),
            runtime=minutes(30),
        params:
            job=lambda w: job("sources.sample_table", **PLAN.splitting()),
        run:
            work(params, input, output, log)


if PLAN.is_table:
    TABLE = native_path(PLAN.dataset.path)

    rule import_table:
        input:
            tracked=tracked([TABLE]),
        output:
            features=directory(f"{RESULTS}/features"),
            rows=f"{WORK}/table.parquet",
            notes=f"{WORK}/table.json",
        log:
            f"{LOGS}/import_table.log",
        threads: 1
        resources:
            mem_mb=memory(import_mb(native_path(PLAN.dataset.path))),
            runtime=minutes(30),
        params:
            job=lambda w: job(
                "sources.feature_table",
                reads=[TABLE],
                file=TABLE,
                dataset=PLAN.dataset,
                keep=SETTINGS.keep,
            ),
        run:
            work(params, input, output, log)
