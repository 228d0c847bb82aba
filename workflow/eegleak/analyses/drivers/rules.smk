RESULTS_OF["drivers"] = []
