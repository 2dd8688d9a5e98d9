"""The service's clocks, and how it keeps up with audio."""

from __future__ import division

import logging
import os

import numpy as np
import pytest

from cospeech_app import clock
from cospeech_app.inbox import AudioInbox
from cospeech_app.log import NoRepeats
from cospeech_app.playhead import Playhead


def test_the_clock_agrees_with_the_kernels_tick_count():
    wakeup, first_s, first_ticks_s = clock.Wakeup(), clock.now_s(), os.times()[4]
    wakeup.wait(0.1)
    assert 0.1 <= clock.now_s() - first_s == pytest.approx(os.times()[4] - first_ticks_s, abs=0.05)


def test_setting_a_wakeup_never_blocks():
    wakeup = clock.Wakeup()
    for _ in range(70000):
        wakeup.set()
    wakeup.wait()


@pytest.mark.parametrize("rate", [0.999, 1.001])
@pytest.mark.parametrize("resolution_s", [0.001, 0.085])
def test_the_playhead_stays_within_40_ms_for_ten_minutes(rate, resolution_s):
    random, began_at_s, now_s = np.random.RandomState(0), 100.4, 100.0
    playhead, errors_s = Playhead(7.0, 601.0, now_s), []
    while now_s < 700:
        position_s = max(now_s - began_at_s, 0) * rate // resolution_s * resolution_s
        now_s += random.exponential(0.004) + 0.3 * (random.rand() < 0.02)
        playhead.observe(position_s, now_s)
        now_s += 0.131
        errors_s.append(playhead.at(now_s) - 7.0 - (now_s - began_at_s) * rate)
    assert np.abs(errors_s[10:]).max() < 0.04


def test_a_player_that_reports_no_position_does_not_freeze_the_playhead():
    playhead = Playhead(0.0, 60.0, 100.0)
    for now_s in np.arange(100, 110, 0.1):
        playhead.observe(0.0, now_s)
    assert playhead.at(110.0) == pytest.approx(10.0)


def test_a_backlog_keeps_only_the_newest_audio():
    inbox = AudioInbox(lambda: None)
    for number in range(1, 51):
        inbox.put(bytes(bytearray([number, 0] * 1600)))
    samples = inbox.take()
    assert samples[-1] == 50 and 0 < len(samples) <= 6400 and (np.diff(samples) >= 0).all()
    assert inbox.diagnostics()["dropped_audio_s"] == pytest.approx(5 - len(samples) / 16000)
    assert inbox.take() is None


def test_the_log_takes_each_line_once_and_only_so_many():
    gate = NoRepeats()

    def passes(message):
        return gate.filter(logging.makeLogRecord({"msg": message}))

    assert passes("ALMotion is gone") and not passes("ALMotion is gone")
    assert sum(passes("fault %d" % number) for number in range(1000)) == 199
