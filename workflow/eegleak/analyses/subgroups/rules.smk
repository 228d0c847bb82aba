RESULTS_OF["subgroups"] = []
