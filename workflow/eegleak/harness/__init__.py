"""Run the user's script unchanged, in their interpreter, and keep it from changing their files.

`launch` runs in eegleak. The rest also runs beside the script, so it keeps to the standard library
of Python 3.8.
"""
