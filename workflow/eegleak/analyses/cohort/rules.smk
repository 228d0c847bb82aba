RESULTS_OF["cohort"] = []
