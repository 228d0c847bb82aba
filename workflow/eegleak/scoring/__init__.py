"""From predictions to scores, for classes and for numbers."""
