"""Scores for generated motion: how like a person it is, and the paper's own measures."""
