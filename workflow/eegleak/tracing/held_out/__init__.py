"""Run a script with people held out. All of this runs in the script's interpreter."""
