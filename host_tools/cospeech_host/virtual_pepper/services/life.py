"""ALAutonomousLife: its states, the focused activity, and the clean-up that follows every change."""

import threading
import time
from typing import TYPE_CHECKING

from cospeech_host.virtual_pepper.robot import in_background
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.box_run import BoxRun
    from cospeech_host.virtual_pepper.naoqi import Naoqi
    from cospeech_host.virtual_pepper.services.abilities import Ability

STATES = ("solitary", "interactive", "safeguard", "disabled")
SAFEGUARD_LASTS_S = 2.0


class ALAutonomousLife(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._lock = threading.RLock()
        self._state = ""
        self._focused = ""
        self._run: object = None
        self._recover_at_s = float("inf")
        naoqi.memory.insertData("AutonomousLife/FocusedActivity", "")

    @api
    def getState(self) -> str:
        return self._state

    @api
    def setState(self, state: str) -> None:
        if (self._state, state) == ("interactive", "solitary"):
            raise RuntimeError("cannot leave the interactive state this way: stop the focused activity")
        self.enter(state)

    def enter(self, state: str) -> None:
        if state not in STATES:
            raise ValueError(f"no state '{state}': there are {', '.join(STATES)}")
        with self._lock:
            if state != self._state:
                self._change(state, "")

    def safeguard(self) -> None:
        """A push or a fault stops the activity. `solitary` follows once the head is cool."""
        with self._lock:
            if self._state != "disabled":
                self.enter("safeguard")
                self._recover_at_s = time.monotonic() + SAFEGUARD_LASTS_S

    def tick(self) -> None:
        if time.monotonic() > self._recover_at_s and not self.naoqi.temperature.is_head_hot():
            self._recover_at_s = float("inf")
            in_background(self.enter, "solitary")

    @api
    def focusedActivity(self) -> str:
        return self._focused

    @api
    def switchFocus(self, activity: str) -> None:
        with self._lock:
            nature = self.naoqi.behaviors.find(activity).nature
            if not nature:
                raise LookupError(f"'{activity}' is not an activity: its manifest gives it no nature")
            if self._state in ("disabled", "safeguard"):
                raise RuntimeError(f"no activity can start in the state {self._state}")
            self.naoqi.memory.raiseEvent("AutonomousLife/NextActivity", activity)
            self._change(nature, activity)
            self._run = run = self.naoqi.behaviors.launch(activity)
        in_background(self._lose_focus_after, run)

    def _lose_focus_after(self, run: "BoxRun") -> None:
        run.finished.wait()
        self._lose_focus(run)

    @api
    def stopFocus(self) -> None:
        self._lose_focus(self._run)

    stopAll = stopFocus

    def _lose_focus(self, run: object) -> None:
        with self._lock:
            if self._focused and run is self._run:
                self._change("solitary", "")

    def _change(self, state: str, focused: str) -> None:
        memory, previous = self.naoqi.memory, self._focused
        if previous:
            self.naoqi.behaviors.stopBehavior(previous)
            memory.raiseEvent("AutonomousLife/CompletedActivity", [previous, "stopped"])
        state_changed = state != self._state
        self._state, self._focused, self._recover_at_s = state, focused, float("inf")
        self._clean_up()
        if state_changed:
            memory.raiseEvent("AutonomousLife/State", state)
        if previous or focused:
            memory.raiseEvent("AutonomousLife/FocusedActivity", focused)
        (self.naoqi.motion.rest if state == "disabled" else self.naoqi.motion.wakeUp)()

    def _clean_up(self) -> None:
        alive = self._state in ("solitary", "interactive")
        for name, ability in self.naoqi.abilities.items():
            ability.reset(alive or name == "SpeakingMovement")
        self.naoqi.motion.restore_protection()
        self.naoqi.speech.reset_voice()
        self.naoqi.tablet.resetTablet()

    @api
    def setAutonomousAbilityEnabled(self, name: str, enabled: bool) -> None:
        for ability in self._abilities(name):
            ability.setEnabled(enabled)

    @api
    def getAutonomousAbilityEnabled(self, name: str) -> bool:
        return all(ability.isEnabled() for ability in self._abilities(name))

    def _abilities(self, name: str) -> list["Ability"]:
        if name != "All" and name not in self.naoqi.abilities:
            raise ValueError(f"no ability '{name}'")
        return [ability for key, ability in self.naoqi.abilities.items() if name in (key, "All")]
