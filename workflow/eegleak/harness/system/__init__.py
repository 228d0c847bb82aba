"""The only code that assumes an operating system. Each module can still be imported on any.

`processes` starts a run that the system keeps from the user's files, on Linux through `landlock`.
Within the run, `redirects` sends Python's file functions through `paths`, which leads each write
into the `overlay`, and each path of another machine to one of the `stand_ins`.
"""
