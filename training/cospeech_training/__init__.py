"""Corpora, training, export and evaluation."""
