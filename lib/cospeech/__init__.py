"""Speech samples in, Pepper's joint angles out. Runs on Python 2.7 and 3, with numpy alone."""

import sys

__all__ = ["Pipeline"]
__version__ = "0.1.0"

MYPY = False
if MYPY or sys.version_info[0] == 2:
    from cospeech.pipeline import Pipeline
else:

    def __getattr__(name):
        # type: (str) -> type
        """Loads numpy only when asked for Pipeline: commands such as `deploy` need just the errors."""
        if name != "Pipeline":
            raise AttributeError("module 'cospeech' has no attribute %r" % name)
        from cospeech.pipeline import Pipeline

        return Pipeline
