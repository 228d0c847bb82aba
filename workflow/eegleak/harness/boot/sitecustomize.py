"""Every Python that a run starts finds this on its path. As a program, it runs the script."""

import os
import sys


def _enter() -> None:
    from importlib import machinery, util

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if "eegleak" not in sys.modules:
        # By location, since the packages beside eegleak are not the script's.
        home = os.path.dirname(os.path.dirname(here))
        ours = machinery.PathFinder.find_spec("eegleak", [os.path.dirname(home)])
        assert ours and ours.loader
        sys.modules["eegleak"] = util.module_from_spec(ours)
        ours.loader.exec_module(sys.modules["eegleak"])
    from eegleak.harness import program

    request = program.enter()
    if __name__ == "__main__":
        program.run(request)
    theirs = machinery.PathFinder.find_spec("sitecustomize")
    if theirs and theirs.loader:
        theirs.loader.exec_module(util.module_from_spec(theirs))


if sys.version_info >= (3, 8) and "EEGLEAK_RUN" in os.environ:
    _enter()
