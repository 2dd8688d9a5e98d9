"""The joints: each follows its target at 50 Hz, within its speed, if it is stiff."""

import threading
import time

import numpy as np
from numpy.typing import ArrayLike

from cospeech_host.virtual_pepper.hardware import joint_table as table
from cospeech_host.virtual_pepper.journal import Journal

CYCLE_S = 0.02
# The maker gives no acceleration limit. This one reaches top speed in five cycles.
ACCELERATION_RAD_S2 = table.TOP_SPEED_RAD_S / (5 * CYCLE_S)
OBSTRUCTED_SPEED_RAD_S = 0.05
IDLE_AFTER_S = 1.0
IDLE_SPEED_FRACTION = 0.05
TRACKING_SPEED_FRACTION = 0.15
BREATH_RAD = 0.015
BREATH_PERIOD_S = 5.0
_HEAD = table.CHAINS["Head"]


class Body:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._lock = threading.Lock()
        self._target = table.STAND_RAD.copy()
        self._fraction = np.ones_like(self._target)
        self._velocity = np.zeros_like(self._target)
        self._aimed_at_s = np.full_like(self._target, -np.inf)
        self.commanded = table.STAND_RAD.copy()
        self.measured = table.STAND_RAD.copy()
        self.stiffness = np.ones_like(self._target)
        self.heat_status = np.zeros(len(table.NAMES), int)
        self.breathing = np.zeros(len(table.NAMES), bool)
        self.idling = np.zeros(len(table.NAMES), bool)
        self.obstructed = np.zeros(len(table.NAMES), bool)
        self.slowed = np.zeros(len(table.NAMES), bool)
        self.tracked_head_rad: tuple[float, float] | None = None

    def aim(self, columns: list[int], angles: ArrayLike, fractions: ArrayLike) -> None:
        with self._lock:
            self._target[columns] = angles
            self._fraction[columns] = fractions
            self._aimed_at_s[columns] = time.monotonic()

    def step(self) -> None:
        """One cycle. The sensors show the previous cycle's command."""
        with self._lock:
            target, top_speed = self._goal(time.monotonic())
            gap = table.reachable(target) - self.commanded
            # The fastest speed from which the joint can still stop at its target.
            change = ACCELERATION_RAD_S2 * CYCLE_S
            stoppable = np.sqrt(change**2 / 4 + 2 * ACCELERATION_RAD_S2 * np.abs(gap)) - change / 2
            speed = np.minimum(np.minimum(top_speed, stoppable), np.abs(gap) / CYCLE_S)
            self.slowed = self.obstructed & (speed > OBSTRUCTED_SPEED_RAD_S)
            speed[self.slowed] = OBSTRUCTED_SPEED_RAD_S
            self._velocity += np.clip(np.sign(gap) * speed - self._velocity, -change, change)
            limp = self.stiffness == 0
            self._velocity[limp] = 0
            self._target[limp] = self.commanded[limp]
            self.measured = self.commanded
            self.commanded = np.clip(self.commanded + self._velocity * CYCLE_S, table.MIN_RAD, table.MAX_RAD)
        self._journal.write(("joints",), self.measured.round(5).tolist())

    def _goal(self, now_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Commands override idling and breathing. Tracking overrides commands, as users have found."""
        left_alone = (now_s - self._aimed_at_s > IDLE_AFTER_S) & (self.idling | self.breathing)
        breath = self.breathing * BREATH_RAD * np.sin(2 * np.pi * now_s / BREATH_PERIOD_S)
        self._target[left_alone] = (table.STAND_RAD + breath)[left_alone]
        self._fraction[left_alone] = IDLE_SPEED_FRACTION
        if (tracked := self.tracked_head_rad) is not None:
            self._target[_HEAD] = tracked
            self._fraction[_HEAD] = TRACKING_SPEED_FRACTION
        return self._target, self._fraction * table.TOP_SPEED_RAD_S
