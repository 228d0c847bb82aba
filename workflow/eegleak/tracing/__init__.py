"""Follow a running script's rows through its splits, transforms and fits."""
