"""`eegleak init` on folders as they come. What it offers must run."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import made
from eegleak.cli.main import main
from eegleak.cli.starter.finding_files import find_recordings, survey_folder
from held import SITES, Cut, edf, listed, noise, vhdr, write

VALUES = noise(0, 4, 8)


def follow_the_offer(**filled_in):
    """Run init, take every event that it offers, and cut the windows."""
    assert main(["init", "data"]) == 0
    text = Path("eegleak.yaml").read_text("utf-8")
    sheet = pd.read_csv("eegleak-recordings.csv")
    sheet.assign(subject=sheet.index).to_csv("eegleak-recordings.csv", index=False)
    events = {name: name for name in yaml.safe_load(re.search("# events: (.*)", text)[1])}
    return Cut(yaml.safe_load(text)["dataset"] | {"events": events} | filled_in)


def test_hypnograms_are_paired():
    for night, name in (("SC4001E", "W"), ("SC4002E", "R")):
        edf(f"data/{night}0-PSG.edf", SITES, VALUES)
        edf(f"data/{night}C-Hypnogram.edf", [], [], events=[(0, 4, name)])
    assert follow_the_offer().table[["recording", "label"]].sum(axis=1).tolist() == [
        "SC4001E0-PSGW",
        "SC4002E0-PSGR",
    ]


def test_only_recordings_are_listed_and_only_clear_pairs_made():
    for stem in ("p1", "p12", "p2", "p3"):
        vhdr(f"data/{stem}.vhdr", SITES, VALUES)
    for stem in ("p1_events", "p12_events", "p21_events", "p4"):
        write(f"data/{stem}.csv", [("onset", "duration", "label"), (0, 1, "a")])
    write("data/README.txt", [["Recorded in spring."]])
    write("data/._p1.vhdr", [["x"]])
    made.raw(0, SITES, 2400, 100).save("data/long_raw.fif", split_size="3MB")
    found = {
        path.name: events and events.name
        for path, events in find_recordings(survey_folder(Path("data"))).items()
    }
    paired = {"p1.vhdr": "p1_events.csv", "p12.vhdr": "p12_events.csv"}
    assert found == paired | dict.fromkeys(["long_raw.fif", "p2.vhdr", "p3.vhdr"])


def test_trigger_codes_are_listed(capsys):
    edf("data/a.bdf", SITES, VALUES, codes={"Status": 0x140000 + np.repeat([0, 1, 0, 2], 200)})
    assert follow_the_offer(epoch={"start": 0, "stop": 2}).windows == [(2, "1"), (6, "2")]
    assert '"1" (1), "2" (1)' in capsys.readouterr().out


def annotated(encoding):
    name = "geöffnet".encode(encoding)
    path = Path(edf("data/a.edf", SITES, VALUES, events=[(0, 4, "x" * len(name))]))
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))


def test_annotations_are_offered_as_the_run_reads_them():
    annotated("utf-8")
    assert follow_the_offer().windows == [(0, "geöffnet")]


def test_another_encoding_is_asked_for_and_not_guessed(capsys):
    annotated("latin-1")
    assert main(["init", "data"]) == 0
    assert re.search(r"would stop at .*a\.edf.*Set dataset\.encoding", capsys.readouterr().out)
    sheet = listed([["P", "data/a.edf"]], "subject,path", events={"geöffnet": "open"})
    assert Cut(sheet | {"encoding": "latin-1"}).windows == [(0, "open")]


def test_a_folder_of_samples(capsys):
    Path("data").mkdir()
    table = pd.DataFrame(VALUES.T, columns=SITES).assign(time=np.arange(800) * 10, marker=0)
    table.loc[300, "marker"] = 5
    for name in "ab":
        table.to_csv(f"data/{name}.csv", index=False)
    assert (
        follow_the_offer(sampling_rate=100, epoch={"start": 0, "stop": 2}).windows == [(3, "5")] * 2
    )
    assert "about 100 samples a second" in capsys.readouterr().out
