RESULTS_OF["saved_models"] = []
