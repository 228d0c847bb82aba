"""`eegleak placebo`: one copy of the data with labels that mean nothing, for use by hand."""

import shutil
from pathlib import Path

from eegleak.config.loading import load_settings
from eegleak.core.errors import InputError, NotApplicable
from eegleak.placebos.copying import Placebos
from eegleak.runner.data_plan import DataPlan


def write_placebo(config: Path, folder: Path, draw: int) -> int:
    if draw < 0:
        raise InputError(f"--draw: {draw} is no placebo's number. They count from 1.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: this is no empty folder. Name a new one.")
    settings = load_settings([config])
    plan = DataPlan(settings)
    if plan.manifest.made_by == "download" and not all(
        Path(recording.path).exists() for recording in plan.every_recording
    ):
        raise InputError(f"{config}: the data is not downloaded yet. Run: eegleak run {config}")
    existed = folder.exists()
    try:
        placebos = Placebos(settings.dataset, settings.seed)
        copy = placebos.write(draw, folder)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(exist_ok=True)
        if isinstance(error, NotApplicable):
            raise InputError(f"{config}: no placebo can be made, since {error}.") from None
        raise
    what = (
        f"Placebo {draw} permutes {placebos.description}."
        if draw
        else "Draw 0 has the real labels."
    )
    print(f"{what} Run your pipeline on:\n{copy.data}")
    return 0
