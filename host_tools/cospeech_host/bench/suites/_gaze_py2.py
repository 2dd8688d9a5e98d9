"""Times the pipeline with and without gaze, under either Python, and prints the figures as JSON.

Arguments: a gesture model's folder, a gaze model's folder, and a file of raw 16 kHz samples.
"""

from __future__ import absolute_import, division, print_function

import json
import sys

import numpy as np
from _live_py2 import BUFFER_SAMPLES, cpu_s

from cospeech import Pipeline
from cospeech.features import SAMPLE_RATE_HZ

MYPY = False
if MYPY:
    from typing import Dict

ROUNDS = 5
TURN_BUFFERS = 24


def measure(folder, gaze_folder, samples):
    # type: (str, str, np.ndarray) -> Dict[str, float]
    """CPU ms per second of audio. The two take turns of two seconds, so that they meet the same load."""
    buffers = np.split(samples, range(BUFFER_SAMPLES, len(samples), BUFFER_SAMPLES))
    pipelines = {"plain": Pipeline(folder), "gazing": Pipeline(folder, gaze=gaze_folder)}
    spent_s = dict.fromkeys(pipelines, 0.0)
    for first in list(range(0, len(buffers), TURN_BUFFERS)) * ROUNDS:
        for name, pipeline in pipelines.items():
            start_s = cpu_s()
            for buffer in buffers[first : first + TURN_BUFFERS]:
                pipeline.feed(buffer)
            spent_s[name] += cpu_s() - start_s
    return {name: 1000 * total * SAMPLE_RATE_HZ / len(samples) / ROUNDS for name, total in spent_s.items()}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], sys.argv[2], np.fromfile(sys.argv[3], "<i2"))))
