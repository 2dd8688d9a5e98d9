"""Gaze-driven head motion, after Nguyen, Bailly and Elisei (2018)."""
