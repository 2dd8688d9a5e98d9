"""NAOqi failing under the service, and clients racing over it."""

import collections
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cospeech_host.virtual_pepper import wait_until

WAIT_MS = 60_000


def test_a_slow_almotion_is_reported_and_gets_one_command_at_a_time(rig):
    rig.gesture()
    rig.pepper.set_call_fault("ALMotion.setAngles", delay_s=0.15)
    slowed_at_s = time.monotonic()
    rig.wait_for(state="running", reason_code="motion_slow")
    rig.wait_for_commands(4)
    calls = rig.pepper.calls("ALMotion.setAngles", slowed_at_s)
    assert len(calls) <= (time.monotonic() - slowed_at_s) / 0.15 + 2
    rig.pepper.clear_faults()
    rig.wait_for(state="running", reason_code="")


def test_a_few_failed_commands_are_ridden_out_and_lasting_failure_stops_it(rig):
    rig.gesture()
    rig.pepper.set_call_fault("ALMotion.setAngles", error="the board does not answer")
    rig.wait_for(reason_code="motion_slow")
    rig.pepper.clear_faults()
    rig.wait_for_commands(5)
    rig.pepper.set_call_fault("ALMotion.setAngles", error="the board does not answer")
    assert "the board does not answer" in rig.wait_for(state="stopped", reason_code="motion_failed")["reason"]


def test_almotion_going_away_stops_it_until_it_is_back(rig):
    rig.gesture()
    rig.pepper.remove_service("ALMotion")
    rig.wait_for(state="stopped", reason_code="motion_failed")
    with pytest.raises(RuntimeError, match="ALMotion is not running"):
        rig.service.start()
    rig.pepper.restore_service("ALMotion")
    rig.gesture()


def test_an_ability_that_cannot_be_put_back_is_reported_and_tried_again(rig):
    rig.service.start()
    rig.pepper.set_call_fault("ALBackgroundMovement", error="busy")
    rig.service.stop()
    assert "still paused" in rig.wait_for(state="stopped")["warnings"][0]
    rig.pepper.clear_faults()
    rig.wait_for(warnings=[])


def test_a_thousand_racing_calls_from_four_clients_all_get_their_answer(need, rig):
    need.program("espeak-ng")
    qi, path = need.module("qi"), rig.wav(0.2)
    rig.talk()

    def race(seed):
        session, chance, futures = qi.Session(), random.Random(seed), []
        session.connect(rig.pepper.url)
        service, memory = session.service("CoSpeech"), session.service("ALMemory")
        moves = [
            (service.start,),
            (service.start, {"leave_head": True}),
            (service.stop,),
            (service.say, "Hello there. Good day."),
            (service.play, path),
            (service.stopSpeaking,),
            (service.setSetting, "model", "left"),
            (service.setSetting, "model", "right"),
            (memory.raiseEvent, "RearTactilTouched", 1.0),
        ]
        for _ in range(250):
            method, *arguments = chance.choice(moves)
            futures.append(method(*arguments, _async=True))
            time.sleep(chance.expovariate(100))
        service.stop()
        errors = [future.error() for future in futures if future.hasError(WAIT_MS)]
        session.close()
        return errors

    files_before = len(list(Path(f"/proc/{rig.program.pid}/fd").iterdir()))
    with ThreadPoolExecutor(4) as clients:
        errors = sum(clients.map(race, range(4)), [])
    assert all("already waiting" in error for error in errors), collections.Counter(errors)
    rig.finish()
    assert rig.pepper.service("ALAudioPlayer").getLoadedFilesIds() == []
    wait_until(lambda: len(list(Path(f"/proc/{rig.program.pid}/fd").iterdir())) <= files_before)
    rig.gesture({"model": "left"})


def test_a_flood_of_calls_does_not_hold_up_the_gestures_or_a_touch(rig):
    rig.gesture()
    flooded_at_s = time.monotonic()
    methods = (rig.service.status, rig.service.start, rig.service.showTablet, rig.service.getSettings)
    futures = [method(_async=True) for _ in range(500) for method in methods]
    futures += [rig.service.status(_async=True) for _ in range(1000)]
    futures[1999].wait(WAIT_MS)
    rig.pepper.touch()
    errors = {future.error() for future in futures if future.hasError(WAIT_MS)}
    assert all("already waiting" in error or "still busy" in error for error in errors)
    assert len(rig.pepper.commands(flooded_at_s)) > 5
    rig.wait_for(state="stopped", reason_code="head_touched")
