"""ALMotion and ALRobotPosture."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from cospeech_host.virtual_pepper.hardware import joint_table as table
from cospeech_host.virtual_pepper.hardware.body import CYCLE_S
from cospeech_host.virtual_pepper.hardware.curves import sample_curve
from cospeech_host.virtual_pepper.hardware.frames import position_6d
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

POSTURE_SPEED_FRACTION = 0.5
LIMIT_TOLERANCE_RAD = 2e-4  # the documented limits are rounded
TOP_TORQUE_NM = 5.0  # not modelled
_ARMS = {"Arms": ["LArm", "RArm"], "LArm": ["LArm"], "RArm": ["RArm"]}
_IDLE_CHAINS = {**_ARMS, "Body": ["Body"], "Legs": ["Leg"], "Head": ["Head"]}
_EVERY_JOINT = table.columns("Body")


class ALMotion(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._body = self.robot.body
        self._tasks: dict[threading.Event, set[int]] = {}  # a blocking call's kill switch, and its joints
        self._tasks_changed = threading.Condition()
        self._awake = bool(self._body.stiffness.any())
        self._unprotected: set[tuple[str, str]] = set()
        self.obstacles: set[str] = set()
        naoqi.memory.insertData("robotIsWakeUp", self._awake)

    @api
    def setAngles(self, names: Any, angles: Any, fractions: Any) -> None:
        self._command(names, angles, fractions, relative=False)

    @api
    def changeAngles(self, names: Any, changes: Any, fractions: Any) -> None:
        self._command(names, changes, fractions, relative=True)

    def _command(self, names: Any, angles: Any, fractions: Any, relative: bool) -> None:
        try:
            columns = table.columns(names)
            angles = _one_each(angles, columns, "angles") + (self._body.commanded[columns] if relative else 0)
            fractions = _speed_fractions(fractions, columns)
        except ValueError as error:
            self.robot.journal.write(("violation",), str(error))
            raise
        joints = [table.NAMES[column] for column in columns]
        self.robot.journal.write(("command",), joints, angles.tolist(), fractions.tolist())
        pose = self._body.commanded.copy()
        pose[columns] = angles
        for index in np.flatnonzero(np.abs(table.reachable(pose) - pose)[columns] > LIMIT_TOLERANCE_RAD):
            self.robot.journal.write(("violation",), f"{joints[index]} = {angles[index]:.4f} is out of range")
        self._body.aim(columns, angles, fractions)

    @api
    def angleInterpolation(self, names: Any, angles: Any, times_s: Any, absolute: bool) -> None:
        columns = table.columns(names)
        keys = _list_each(angles, columns)
        if not absolute:
            starts = self._body.commanded[columns]
            keys = [[start + key for key in row] for start, row in zip(starts, keys, strict=True)]
        self._follow(columns, _list_each(times_s, columns), keys)

    @api
    def angleInterpolationBezier(self, names: list, times_s: list, points: list) -> None:
        self._follow(table.columns(names), times_s, points)

    @api
    def angleInterpolationWithSpeed(self, names: Any, angles: Any, fraction: float) -> None:
        columns = table.columns(names)
        targets = _one_each(angles, columns, "angles")
        speeds = _speed_fractions(fraction, columns) * table.TOP_SPEED_RAD_S[columns]
        # An eased move peaks at one and a half times its mean speed.
        duration_s = max(CYCLE_S, 1.5 * np.max(np.abs(targets - self._body.commanded[columns]) / speeds))
        self._follow(columns, [[duration_s]] * len(columns), targets[:, None].tolist())

    def _follow(self, columns: list[int], times_s: list[Any], keys: list[Any]) -> None:
        if not len(columns) == len(times_s) == len(keys):
            raise ValueError("each joint needs one list of times and one of angles")
        with self._owning(columns) as killed:
            curves = list(map(sample_curve, self._body.commanded[columns], times_s, keys))
            start_s = time.monotonic()
            end_s = max(curve[-1, 0] for curve in curves) + 2 * CYCLE_S
            elapsed_s = 0.0
            while elapsed_s < end_s and not killed.is_set():
                elapsed_s = time.monotonic() - start_s
                self._body.aim(columns, [np.interp(elapsed_s + CYCLE_S, *curve.T) for curve in curves], 1.0)
                killed.wait(CYCLE_S)

    @contextlib.contextmanager
    def _owning(self, columns: list[int]) -> Iterator[threading.Event]:
        killed = threading.Event()
        with self._tasks_changed:
            self._tasks_changed.wait_for(lambda: not self._tasks_using(columns))
            self._tasks[killed] = set(columns)
        try:
            yield killed
        finally:
            with self._tasks_changed:
                del self._tasks[killed]
                self._tasks_changed.notify_all()

    def _tasks_using(self, columns: list[int]) -> list[threading.Event]:
        return [task for task, owned in list(self._tasks.items()) if owned.intersection(columns)]

    @api
    def areResourcesAvailable(self, names: list) -> bool:
        return not self._tasks_using(table.columns(names))

    @api
    def killTasksUsingResources(self, names: list) -> None:
        for task in self._tasks_using(table.columns(names)):
            task.set()

    @api
    def getAngles(self, names: Any, useSensors: bool) -> list[float]:
        pose = self._body.measured if useSensors else self._body.commanded
        return pose[table.columns(names)].astype(np.float32).tolist()

    @api
    def getPosition(self, name: str, frame: int, useSensors: bool) -> list[float]:
        angles = dict(zip(table.NAMES, self.getAngles("Body", useSensors), strict=True))
        return position_6d(name, angles, in_torso=frame == 0)

    @api
    def getLimits(self, name: str) -> list[list[float]]:
        limits = np.c_[table.MIN_RAD, table.MAX_RAD, table.TOP_SPEED_RAD_S][table.columns(name)]
        return [[*row, TOP_TORQUE_NM] for row in limits.tolist()]

    @api
    def getBodyNames(self, group: str) -> list[str]:
        return list(table.CHAINS) if group == "Chains" else [table.NAMES[i] for i in table.columns(group)]

    @api
    def wakeUp(self) -> bool:
        if self._body.heat_status[table.CHAINS["Leg"]].max() >= 2:
            return False
        if not self._awake:
            self._stiffen(_EVERY_JOINT, 1.0)
            self.angleInterpolationWithSpeed("Body", table.STAND_RAD.tolist(), POSTURE_SPEED_FRACTION)
            self._set_awake(True)
        return True

    @api
    def rest(self) -> None:
        if self._awake:
            self.killTasksUsingResources(["Body"])
            self.angleInterpolationWithSpeed("Body", table.CROUCH_RAD.tolist(), POSTURE_SPEED_FRACTION)
            self._stiffen(_EVERY_JOINT, 0.0)
            self._set_awake(False)

    @api
    def robotIsWakeUp(self) -> bool:
        return self._awake

    def _set_awake(self, awake: bool) -> None:
        self._awake = awake
        self.naoqi.memory.raiseEvent("robotIsWakeUp", awake)

    @api
    def setStiffnesses(self, names: Any, stiffnesses: Any) -> None:
        columns = table.columns(names)
        values = np.clip(_one_each(stiffnesses, columns, "stiffnesses"), 0, 1)
        values = np.where(np.isin(columns, table.CHAINS["Leg"]), self._body.stiffness[columns], values)
        self._stiffen(columns, values)

    def _stiffen(self, columns: list[int], values: Any) -> None:
        stiffness = self._body.stiffness.copy()
        stiffness[columns] = values
        for chain in ("Head", "LArm", "RArm"):
            if self._body.heat_status[table.CHAINS[chain]].max() >= 2:
                stiffness[table.CHAINS[chain]] = 0
        self._body.stiffness = stiffness

    def react_to_heat(self) -> None:
        self._stiffen([], [])
        if self._body.heat_status[table.CHAINS["Leg"]].max() >= 2:
            self.rest()

    @api
    def getStiffnesses(self, names: Any) -> list[float]:
        return self._body.stiffness[table.columns(names)].tolist()

    @api
    def setBreathEnabled(self, chain: str, enabled: bool) -> None:
        self._body.breathing[table.columns(_lookup(_IDLE_CHAINS, chain))] = enabled

    @api
    def getBreathEnabled(self, chain: str) -> bool:
        return bool(self._body.breathing[table.columns(_lookup(_IDLE_CHAINS, chain))].all())

    @api
    def setIdlePostureEnabled(self, chain: str, enabled: bool) -> None:
        self._body.idling[table.columns(_lookup(_IDLE_CHAINS, chain))] = enabled

    @api
    def getIdlePostureEnabled(self, chain: str) -> bool:
        return bool(self._body.idling[table.columns(_lookup(_IDLE_CHAINS, chain))].all())

    @api
    def setCollisionProtectionEnabled(self, name: str, enabled: bool) -> bool:
        self._protect("self", name, enabled)
        return True

    @api
    def getCollisionProtectionEnabled(self, arm: str) -> bool:
        return _lookup({each: ("self", each) not in self._unprotected for each in _ARMS["Arms"]}, arm)

    @api
    def setExternalCollisionProtectionEnabled(self, name: str, enabled: bool) -> None:
        if name in ("All", "Move") and not enabled:
            raise PermissionError("the owner has not allowed safety reflexes to be switched off")
        if name != "Move":
            self._protect("external", "Arms" if name == "All" else name, enabled)

    @api
    def getExternalCollisionProtectionEnabled(self, name: str) -> bool:
        arms = _lookup({**_ARMS, "All": _ARMS["Arms"], "Move": []}, name)
        return not any(("external", arm) in self._unprotected for arm in arms)

    def _protect(self, kind: str, name: str, enabled: bool) -> None:
        for arm in _lookup(_ARMS, name):
            (self._unprotected.discard if enabled else self._unprotected.add)((kind, arm))

    def restore_protection(self) -> None:
        self._unprotected.clear()

    def tick(self) -> None:
        guarded = [arm for arm in self.obstacles if ("external", arm) not in self._unprotected]
        self._body.obstructed = np.isin(_EVERY_JOINT, table.columns(guarded))
        clipped = [
            [arm, [0.3, 0.2 if arm == "LArm" else -0.2, 0.8]]
            for arm in sorted(guarded)
            if self._body.slowed[table.CHAINS[arm]].any()
        ]
        if clipped:
            self.naoqi.memory.raiseEvent("ALMotion/Safety/ChainVelocityClipped", clipped)

    def close(self) -> None:
        self.killTasksUsingResources(["Body"])


class ALRobotPosture(Service):
    @api
    def goToPosture(self, name: str, fraction: float) -> bool:
        if name not in table.POSTURES or not self.naoqi.motion.wakeUp():
            return False
        self.naoqi.motion.angleInterpolationWithSpeed("Body", table.POSTURES[name].tolist(), fraction)
        return True

    @api
    def getPostureList(self) -> list[str]:
        return sorted(table.POSTURES)


def _one_each(values: Any, columns: list[int], what: str) -> np.ndarray:
    listed = values if isinstance(values, list) else [values] * len(columns)
    if len(listed) != len(columns):
        raise ValueError(f"{len(listed)} {what} for {len(columns)} joints")
    if not all(type(value) in (int, float) for value in listed) or not np.isfinite(listed).all():
        raise ValueError(f"{what} must be finite numbers, not {values!r}")
    return np.array(listed, float)


def _speed_fractions(values: Any, columns: list[int]) -> np.ndarray:
    fractions = _one_each(values, columns, "speed fractions")
    if ((fractions <= 0) | (fractions > 1)).any():
        raise ValueError(f"a speed fraction must be above 0 and at most 1, not {values!r}")
    return fractions


def _list_each(values: Any, columns: list[int]) -> list[list[float]]:
    """NAOqi also takes a bare number, one joint's flat list, or one number for each of several joints."""
    if not isinstance(values, list):
        return [[values]] * len(columns)
    if len(columns) == 1 and not any(isinstance(value, list) for value in values):
        return [values]
    return [value if isinstance(value, list) else [value] for value in values]


def _lookup(known: dict[str, Any], name: str) -> Any:
    if name not in known:
        raise ValueError(f"'{name}' is not one of {', '.join(known)}")
    return known[name]
