"""A script runs as it is, sees its own paths, and changes nothing of the user's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from eegleak.core.errors import InputError
from eegleak.harness.launch import Script, run_command, run_script
from eegleak.harness.system import landlock, processes


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text), encoding="utf-8")


def state():
    """Of the working directory and what lies beside it."""
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode)
        for path in Path.cwd().parent.rglob("*")
        if "run" not in path.relative_to(Path.cwd().parent).parts
    }


def ran(code=None, name="train.py", confined=True, **options):
    if code:
        put({name: code})
    before = state()
    outcome = run_script(Script(Path(name), **options), Path("../run"), confined=confined)
    assert not confined or state() == before
    return outcome


def works(*args, **options):
    outcome = ran(*args, **options)
    assert outcome.failure is None, outcome.printed
    return outcome


def notebook(*cells):
    listed = [{"cell_type": "markdown", "source": "# Title"}]
    listed += [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": listed})


def test_changes_through_python_are_read_back_and_reach_no_file(home):
    put({"log.txt": "a", "old/deep/x": "x", "keep/k": "k", "../model": "mine", "gone": "g"})
    Path("link").symlink_to(home.parent / "model")
    works(f"""
        import glob, os, shutil, subprocess, sys, tempfile, zipfile
        from pathlib import Path
        assert os.getcwd() == {str(home)!r} == str(Path(".").resolve())
        with open("log.txt", "a") as file:
            file.write("b")
            assert file.name == "log.txt"
        assert Path({str(home)!r}, "log.txt").read_text() == "ab"
        for name in ("../model", {str(home.parent / "model")!r}, "link", "keep/k"):
            Path(name).write_text(name)
            assert open(name).read() == name
        os.remove("gone")
        shutil.rmtree("old")
        assert not os.path.exists("gone") and not os.path.exists("old/deep/x")
        os.makedirs("old/new")
        assert list(os.walk("old")) == [("old", ["new"], []), ("old/new", [], [])]
        shutil.copytree("keep", "copy")
        shutil.move("keep", "old/new")
        os.replace("log.txt", "copy/k")
        assert sorted(glob.glob("**/k", recursive=True)) == ["copy/k", "old/new/keep/k"]
        os.chmod("train.py", 0o600), os.utime("train.py", (0, 0)), os.truncate("train.py", 0)
        assert os.stat("train.py").st_size == 0
        with tempfile.TemporaryDirectory(dir="..") as folder, zipfile.ZipFile(folder + "/z", "w"):
            pass
        child = "open('../model', 'a').write('!')"
        subprocess.run([sys.executable, "-c", child], check=True, cwd={str(home)!r})
        assert open("../model").read().endswith("!")
        assert sorted(os.listdir()) == ["copy", "link", "old", "train.py"]
        for mistake, path in ((os.mkdir, "no/such"), (os.mkdir, "old"), (os.rmdir, "old")):
            try:
                mistake(path)
            except OSError:
                continue
            raise AssertionError
    """)


def test_libraries_that_open_files_themselves_are_redirected_and_seen(home):
    import h5py

    put({"../out/x.parquet": "mine", "../out/x.png": "mine", "helper.py": "", "list/a": ""})
    with h5py.File("../out/x.h5", "w") as file:
        file["a"] = 1
    outcome = works("""
        import os, sqlite3, h5py, helper, joblib, numpy as np, pandas as pd, pyarrow.parquet as pq
        from matplotlib.figure import Figure
        with h5py.File("../out/x.h5", "a") as file:
            file["b"] = 2
        assert list(h5py.File("../out/x.h5")) == ["a", "b"]
        pd.DataFrame({"a": [1]}).to_parquet("../out/x.parquet")
        assert len(pq.read_table("../out/x.parquet")) == len(pd.read_parquet("../out/x.parquet"))
        np.save("../out/x", [1]), joblib.dump(1, "../out/j"), np.ones(2).tofile("../out/raw")
        assert np.load("../out/x.npy", mmap_mode="r+")[0] == joblib.load("../out/j")
        Figure().savefig("../out/x.png")
        sqlite3.connect("../out/db").execute("create table t (a)")
        assert joblib.Parallel(2)(joblib.delayed(os.path.exists)("../out/j") for _ in "a") == [True]
        os.listdir("list")
    """)
    assert {home.parent / "out/x.h5", home / "helper.py", home / "list"} <= {*outcome.opened}
    assert all(path.is_relative_to(home.parent) for path in outcome.opened)


@pytest.mark.skipif(not processes.can_link(), reason="needs Linux 6.2 with Landlock")
def test_the_system_refuses_what_is_not_redirected(home):
    put({"../mine/a": "mine", "small": "mine"})
    before, a = state(), home.parent / "mine/a"
    changes = f"echo >{a}; echo >>../mine/a; truncate -s0 {a}; rm {a}; mv {a} b; ln {a} c; echo >c"
    allowed = "echo new >small && echo >/dev/null && mkdir d && mv small d && cat d/small"
    command = f"{changes}; {allowed}; mkdir {home}/new"
    outcome = run_command(command, Path(), Path("../run"), [Path("small")], {}, lambda: 600)
    assert state() == before
    assert "new" in outcome.printed.splitlines()
    assert "no file outside its own folder" in outcome.failure


def test_without_landlock_writes_are_still_redirected_and_windows_is_refused(home, monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)
    monkeypatch.setattr(processes.shutil, "which", lambda name: None)
    Path("model").write_text("mine")
    works("open('model', 'w').write('new'); assert open('model').read() == 'new'")
    assert Path("model").read_text() == "mine"
    monkeypatch.setattr(processes, "os", SimpleNamespace(name="nt"))
    with pytest.raises(InputError, match="WSL 2"):
        Script(Path("train.py")).check()


@pytest.mark.parametrize("confined", [True, False])
def test_data_stands_in_and_the_script_sees_its_own_paths(home, confined):
    put({f"../eeg/{name}": name for name in ("adhd/v1.txt", "control/v2.txt", "ages.csv")})
    outcome = works(
        r"""
        import glob, os
        from pathlib import Path
        root = "/kaggle/input"
        found = sorted(glob.glob(root + "/*/*.txt"))
        assert found == [root + "/adhd/v1.txt", root + "/control/v2.txt"]
        assert [files for _, _, files in os.walk(root)][0] == ["ages.csv"]
        assert [p.parent.name for p in Path("/content/My Drive/ADHD").glob("*.txt")] == ["ADHD"]
        [windows] = glob.glob("D:\\EEG\\control\\*.txt")
        assert windows.split("\\")[-2:] == ["control", "v2.txt"]
        assert os.path.basename(windows) == "v2.txt"
        assert open(windows).read() == "control/v2.txt"
        assert open("ages.csv").read() == open("../input/study/ages.csv").read()
        assert not os.path.exists("/content/adhd/v2.txt") and not os.path.exists("/content/test")
        os.makedirs("/kaggle/working/out")
        for name in ("/kaggle/working/out/x", "/content/ages.csv", "C:\\results\\x"):
            open(name, "a").write("!")
            assert open(name).read().endswith("!")
        assert os.listdir("/kaggle/working/out") == ["x"]
        os.chdir("/content/drive/adhd")
        assert os.getcwd() == "/content/drive/adhd" and open("v1.txt").read()
        """,
        data=Path("../eeg"),
        confined=confined,
    )
    assert Path("../eeg/ages.csv").read_text() == "ages.csv"
    assert [path.name for path in home.iterdir()] == ["train.py"]
    assert home.parent / "eeg/control/v2.txt" in outcome.opened


def test_a_folder_is_found_after_other_listings_and_can_be_copied():
    put({"../eeg/a.txt": "a", "settings.py": "FOLDER = 'E:/study/clean'"})
    outcome = works(
        """
        import os, shutil, settings, sys
        os.listdir(".")
        assert not os.path.exists(sys.prefix + "/lib/c")
        shutil.copytree(settings.FOLDER, "copy")
        assert open("copy/a.txt").read() == "a"
        """,
        data=Path("../eeg"),
    )
    assert outcome.notes == ["From --data, eeg stood in for clean."]


def test_one_file_never_stands_in_for_two():
    put({"mine.csv": "1"})
    outcome = ran("open('/x/train.csv')\nopen('/x/test.csv')", data=Path("mine.csv"))
    assert outcome.failure.startswith("train.py:2: FileNotFoundError")
    assert "/x/test.csv" in outcome.failure


def test_only_an_unconfined_run_writes_where_it_says():
    works("open('model', 'w').write('new')", confined=False)
    assert Path("model").read_text() == "new"


def test_a_notebook_runs_without_its_commands_and_names_its_cells():
    cells = notebook(
        "!pip install \\\n  nothing\n%matplotlib inline\npip install more",
        "from google.colab import drive\ndrive.mount('/content/drive')\n%mkdir out\n%cd out",
        "%%writefile made.py\nVALUE = 7",
        "%%time\nimport made\nfor _ in 'a':\n    !wget x\ntext = '''\n!kept'''\nrest = (9\n% 5)",
        "%%bash\nexit 1",
        "from IPython.display import HTML\n%time display(made.VALUE, text, rest)\n1 / 0",
    )
    outcome = ran(cells, "train.ipynb")
    assert outcome.printed.startswith("7\n\n!kept\n4\n")
    assert outcome.failure == "cell 6, line 3: ZeroDivisionError: division by zero"
    for skipped in ("cell 1: `!pip install", "`pip install more`", "cell 4: `!wget x`", "%%bash"):
        assert skipped in outcome.notes[0]


def test_another_interpreter_gets_its_own_packages_and_runs_hooks():
    python = os.environ.get("EEGLEAK_TEST_PYTHON", sys.executable)
    subprocess.run([python, "-m", "venv", "--without-pip", "../env"], check=True)
    put({"hook.py": "def start(options): return lambda failed: [options, failed]"})
    put({"train.py": "import sys; open('x', 'w'); print(sys.argv); import numpy"})
    script = Script(Path("train.py"), ("a b",), python="../env/bin/python")
    script.check()
    outcome = run_script(script, Path("../run"), {"hook": 1})
    assert outcome.printed.startswith("['train.py', 'a b']")
    assert "No module named 'numpy'" in outcome.failure and "--python" in outcome.failure
    assert outcome.results == {"hook": [1, True]}
    assert not Path("x").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (Script(Path("none.py"), home=Path()), "no such script"),
        (Script(Path("bad.ipynb"), home=Path()), "no notebook"),
        (Script(Path("a.py"), python="none", home=Path()), "no program none"),
        (Script(Path("a.py"), python=shutil.which("true"), home=Path()), "no Python 3.8"),
        (Script(Path("a.py"), data=Path("none"), home=Path()), "--data"),
    ],
)
def test_bad_input_is_named(script, message):
    put({"a.py": "", "bad.ipynb": "print(1)"})
    with pytest.raises(InputError, match=message):
        script.check()
