"""eegleak deletes or replaces only what it wrote, and what nobody has changed since.

EEGLEAK_EDITS=300 makes the state machine take about that many steps, in place of a few.
"""

import os
import shutil
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

import hypothesis
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import eegleak
import forked
import made
from eegleak.cli.main import main
from eegleak.core.errors import InputError

pytestmark = pytest.mark.xdist_group("nothing lost")
STEPS = int(os.environ.get("EEGLEAK_EDITS", 4))
RESULTS = Path("results/t")
CONFIG = {
    "classifiers": ["logistic"],
    "protocols": {"random_window": {"splits": 1}, "subject_held_out": {"folds": 2}},
    "analyses": [],
}
PLACES = [
    *("comparison.html", "eegleak.yaml", "found.json", "placebo/table.csv"),
    *(
        f"{RESULTS}/{name}"
        for name in (
            *("notes.txt", "figures/mine.png", "figures/more/mine.svg", "features/mine.csv"),
            *("outdated/report.html", "outdated/figures/mine.png", "logs/mine.error", "draws"),
            *("logs/report.error", "logs/snakemake.log", "work/lock", "per_subject.tsv"),
        )
    ),
]
COMMANDS = [
    ["compare", str(RESULTS)],
    ["init", "table.csv"],
    ["placebo", "config.yaml", "placebo"],
    ["watch", "--json", "found.json", "train.py"],
    ["watch", "--json", "train.py", "table.csv"],
]


def files_under(folder):
    return sorted(p for p in Path(folder).rglob("*") if p.is_file() and ".snakemake" not in str(p))


def contents(folder="."):
    return {path: path.read_bytes() for path in files_under(folder)}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with chdir(folder):
        config = CONFIG | {"dataset": made.table_config(made.table(people=4))}
        Path("train.py").write_text("print('trained')")
        forked.snakemake(config)
    return folder, config


@pytest.fixture
def config(first_run):
    shutil.copytree(first_run[0], ".", dirs_exist_ok=True)
    return first_run[1]


class Folder(RuleBasedStateMachine):
    def __init__(self, start, config, base):
        super().__init__()
        os.chdir(shutil.copytree(start, tempfile.mkdtemp(dir=base), dirs_exist_ok=True))
        self.config, self.writes = config, 0
        self.theirs = [Path(name).read_bytes() for name in ("train.py", "table.csv")]

    def add_to(self, path):
        self.writes += 1
        self.theirs.append(f"\nThe user's own words, number {self.writes}.".encode())
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(self.theirs[-1])

    @rule(
        dropped=st.sets(st.sampled_from(PLACES)),
        edited=st.lists(st.integers(0, 999), max_size=12),
        flags=st.sampled_from([[], ["--forceall"], ["--delete-all-output"], ["--touch"]]),
        change=st.sampled_from([{}, {"seed": 1}, {"keep": {"subjects": ["nobody"]}}]),
        command=st.sampled_from(COMMANDS),
    )
    def edit_and_run(self, dropped, edited, flags, change, command):
        outputs = files_under(RESULTS)
        for path in [*map(Path, sorted(dropped)), *(outputs[n % len(outputs)] for n in edited)]:
            with suppress(IsADirectoryError):
                self.add_to(path)
        forked.snakemake(self.config | change, *flags, fails=None)
        main(command)

    @invariant()
    def no_byte_of_theirs_is_lost(self):
        everything = b"".join(contents().values())
        assert not [content for content in self.theirs if content not in everything]


def test_random_files_edits_and_commands(first_run, tmp_path):
    settings = hypothesis.settings(
        max_examples=-(-STEPS // 4),
        stateful_step_count=4,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    machine = hypothesis.seed(42)(lambda: Folder(*first_run, tmp_path))
    run_state_machine_as_test(machine, settings=settings)


@pytest.mark.parametrize("flag", ["--forceall", "--delete-all-output"])
def test_an_edit_to_any_file_survives(first_run, tmp_path, flag):
    folder = Folder(*first_run, tmp_path)
    for path in dict.fromkeys([*files_under(RESULTS), *map(Path, PLACES)]):
        folder.add_to(path)
    forked.snakemake(folder.config, flag)
    folder.no_byte_of_theirs_is_lost()


def test_an_edited_output_is_set_aside_with_a_note_and_nothing_else_is(config):
    (RESULTS / "methods.txt").write_text("My own Methods")
    (RESULTS / "figures/mine.png").write_text("My figure")
    (RESULTS / "notes.txt").write_text("My notes")
    run = forked.snakemake(config | {"seed": 1})
    (aside,) = (RESULTS / "set-aside").iterdir()
    assert contents(aside) == {
        aside / "methods.txt": b"My own Methods",
        aside / "figures/mine.png": b"My figure",
    }
    assert f"is kept in {aside}" in run.output and "methods.txt" in run.output
    assert (RESULTS / "notes.txt").exists() and not (RESULTS / "outdated").exists()
    assert not list(RESULTS.rglob("*.log.1"))


@pytest.mark.parametrize("place", ["features/table.csv", "figures/table.csv"])
def test_an_input_where_results_go_is_refused_and_stays(config, place):
    shutil.copy("table.csv", RESULTS / place)
    before = contents(RESULTS)
    dataset = config["dataset"] | {"path": str(RESULTS / place)}
    output = forked.snakemake(config | {"dataset": dataset}, fails=True).output
    assert f"{RESULTS / place} is an input of this run" in output and contents(RESULTS) == before


@pytest.mark.parametrize("name", ["report.html", "logs/training.log", "input/config.yaml"])
def test_someone_elses_folder_is_refused_untouched(name):
    (RESULTS / name).parent.mkdir(parents=True)
    (RESULTS / name).write_text("mine")
    table = made.table(people=4)
    with pytest.raises(InputError, match="was not made by eegleak"):
        eegleak.run(table.filter(like="x"), table["label"], table[["subject"]], name="t")
    if not name.startswith("input"):
        output = forked.snakemake({"dataset": made.table_config(table)}, fails=True).output
        assert "was not made by eegleak" in output
    assert contents(RESULTS) == {RESULTS / name: b"mine"}


def test_a_named_output_replaces_only_an_unchanged_one_of_its_own(config, capsys):
    page, compare = Path("comparison.html"), ["compare", str(RESULTS)]
    page.write_text("mine")
    assert main(compare) == 2 and page.read_text() == "mine"
    page.unlink()
    assert main(compare) == main(compare) == 0 and len(list(Path().glob("*.html"))) == 1
    page.write_bytes(edited := page.read_bytes().replace(b"side by side", b"compared"))
    assert main(compare) == 0 and Path("comparison-edited-1.html").read_bytes() == edited
    assert "is kept as comparison-edited-1.html" in capsys.readouterr().err
