"""Follow a running script's rows through its splits, transforms and fits.

`watching` starts the script from eegleak's side. All else runs in the script's own interpreter,
which may be Python 3.8 with only NumPy, and is started by `hook` or by `session.watch`.

Calls flow one way: `patching` hands them to `frameworks/`, which writes the `record/`. `people/`
says whose each row is, and `findings/` judges the record. For an audit, `relabelling` makes the
placebos, and `held_out/` replaces the script's split.

To follow another library, add a `Follower` to `frameworks/`, and start it in `Session`. Whatever it
cannot read must end in `Recorder.lose`, so that the script is not cleared.
"""
