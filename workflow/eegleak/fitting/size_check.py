"""The job that refuses a model too slow for this cohort, or leaves a default one out."""

from eegleak.cohort.loading import Cohort
from eegleak.core import limits
from eegleak.core.results import Sections, Skipped
from eegleak.models.building import Classifier, build, is_kernel_machine


def run(cohort: Cohort, classifiers: list[Classifier]) -> Sections:
    skipped = []
    for classifier in classifiers:
        if reason := classifier.left_out:
            skipped.append(Skipped(analysis="models", classifier=classifier.name, reason=reason))
        elif is_kernel_machine(build(classifier)):
            limits.check_kernel_size(classifier.name, cohort.shape[0])
    return Sections(skipped=skipped)
