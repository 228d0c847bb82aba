"""The job that refuses a model too slow for this cohort, before any other model starts."""

from eegleak.cohort.loading import Cohort
from eegleak.core import limits
from eegleak.core.files import Json
from eegleak.models.building import Classifier, build, is_kernel_machine


def run(cohort: Cohort, classifiers: list[Classifier]) -> Json:
    for classifier in classifiers:
        if is_kernel_machine(build(classifier)):
            limits.check_kernel_size(classifier.name, len(cohort.windows))
    return {"checked": [classifier.name for classifier in classifiers]}
