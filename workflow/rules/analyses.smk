# Each analysis keeps its rules beside its code, in eegleak/analyses/<name>/rules.smk.

from eegleak.analyses import registry

# Each of those files adds the results that the summary takes from it.
RESULTS_OF = {}

for name in registry.with_needs(registry.ANALYSES):

    include: str(registry.ANALYSES[name].rules)
