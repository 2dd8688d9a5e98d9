"""Speech samples in, Pepper's joint angles out. Runs on Python 2.7 and 3, with numpy alone."""

from cospeech.pipeline import Pipeline

__all__ = ["Pipeline"]
__version__ = "0.1.0"
