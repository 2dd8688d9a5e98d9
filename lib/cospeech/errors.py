"""Errors that a user can mend. Their message names the cause, and is shown as it is."""


class CospeechError(Exception):
    pass


class ModelError(CospeechError):
    """A model is missing, damaged or not one that this release can run."""
