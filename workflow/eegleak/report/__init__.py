"""The summary, the figures and the page. Nothing here fits a model."""
