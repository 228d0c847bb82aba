"""The model that stands in where the user names none, for each kind of label."""

from eegleak.models.classic import logistic
from eegleak.models.ridge import ridge

SIMPLEST = {"class": logistic, "number": ridge}
