"""Follow the tutorials as a reader does, in the working directory, with the eegleak on the PATH.

A block that starts with a comment such as `# leaky.ipynb` is saved in that file, or added to that
notebook. A block of shell is run, and must end with the status that a comment `# exits with 1`
names, or with 0. This needs none of the test packages, so that it can try a plain install.
"""

import json
import os
import re
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import edfio
import numpy as np
import yaml

PAGES = Path(__file__).parents[1] / "docs/tutorials"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PHYSIONET = "https://physionet.org/files/eegmat/1.0.0"
# Added to the config that `init` writes, since the jobs of 36 people take half a minute.
SMALLER = {
    "keep": {"subjects": [f"Subject{person:02}" for person in range(8)]},
    "repeats": 2,
    "permutations": 20,
}


def follow(page: str, *, check_output: bool) -> None:
    printed = ""
    for language, block in BLOCK.findall(page):
        if language == "sh":
            printed = run(block)
        elif language != "text":
            save(block)
        elif check_output:
            # The last digits may differ between releases of the libraries.
            shown, real = (re.sub(r"\d+\.\d+|\s+", "", text) for text in (block, printed))
            assert shown in real, f"The page shows:\n{block}\nBut this was printed:\n{printed}"


def run(commands: str) -> str:
    assert "https://" not in commands, "The tests may not use the internet."
    wanted = re.search(r"# exits with (\d)", commands)
    done = subprocess.run(
        ["sh", "-ec", commands], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    print(commands, done.stdout, sep="\n")
    assert done.returncode == (int(wanted[1]) if wanted else 0), f"{commands}\n{done.stdout}"
    return done.stdout


def save(block: str) -> None:
    file = Path(re.match(r"# ([\w.]+)", block)[1])
    if file.suffix == ".ipynb":
        cells = json.loads(file.read_text())["cells"] if file.exists() else []
        cell = {"cell_type": "code", "source": block, "metadata": {}, "outputs": []}
        block = json.dumps({"cells": [*cells, cell], "metadata": {}, "nbformat": 4})
    file.write_text(block)


def write_like_eegmat(folder: Path) -> None:
    """Its files, but short and with few channels. Arithmetic has less alpha than rest."""
    folder.mkdir()
    rng, time = np.random.default_rng(0), np.arange(16 * 100) / 100
    rows = ["Subject,Age,Gender"]
    for person in range(36):
        rows.append(f"Subject{person:02},{rng.integers(17, 27)},{'FM'[person % 2]}")
        for recording, alpha in ((1, 3), (2, 1)):
            wave = alpha * rng.uniform(1, 2) * np.sin(2 * np.pi * 10 * time)
            signals = [
                edfio.EdfSignal(
                    wave + rng.normal(0, 15, len(time)), 100, label=name, physical_dimension="uV"
                )
                for name in ("EEG Fp1", "EEG O1", "ECG ECG")
            ]
            edfio.Edf(signals).write(folder / f"Subject{person:02}_{recording}.edf")
    (folder / "subject-info.csv").write_text("\n".join(rows))


def public_data(page: str) -> None:
    write_like_eegmat(served := Path("served"))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["no_proxy"] = "127.0.0.1"
    page = page.replace(PHYSIONET, f"http://127.0.0.1:{server.server_port}")
    preparing, running = page.split("## 3.")
    follow(preparing, check_output=False)
    with Path("eegleak.yaml").open("a") as config:
        yaml.safe_dump(SMALLER, config)
    follow(running, check_output=False)
    server.shutdown()


if __name__ == "__main__":
    public_data((PAGES / "public-data.md").read_text("utf-8"))
    follow((PAGES / "leaky-notebook.md").read_text("utf-8"), check_output=True)
