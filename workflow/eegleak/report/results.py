"""The summary's type, under its earlier name."""

from eegleak.analyses.summary import Summary as Summary
