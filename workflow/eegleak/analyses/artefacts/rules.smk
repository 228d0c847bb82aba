RESULTS_OF["artefacts"] = []
