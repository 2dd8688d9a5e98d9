"""ALPeoplePerception, and the people that it can see."""

import math
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from cospeech_host.virtual_pepper.hardware.frames import NECK_IN_TORSO_M, TORSO_HEIGHT_M
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

CAMERA_ABOVE_NECK_M = 0.16
HALF_VIEW_YAW_RAD, HALF_VIEW_PITCH_RAD = math.radians(28.6), math.radians(22.2)
NEAREST_M, FURTHEST_M = 0.5, 5.0
FORGOTTEN_AFTER_S = 3.0


class Person:
    """Walks in a straight line. Positions are of the face, in the robot's frame: x ahead, y left, z up."""

    def __init__(self, position_m: list[float]) -> None:
        self._from_m = self._to_m = np.array(position_m, float)
        self._left_at_s, self._takes_s = 0.0, 0.0
        self.seen_at_s: float | None = None

    def walk(self, position_m: list[float], takes_s: float) -> None:
        self._from_m, self._to_m = self.position_m(), np.array(position_m, float)
        self._left_at_s, self._takes_s = time.monotonic(), takes_s

    def position_m(self) -> np.ndarray:
        progress = min(1.0, (time.monotonic() - self._left_at_s) / self._takes_s) if self._takes_s else 1.0
        return self._from_m + progress * (self._to_m - self._from_m)

    def in_torso_m(self) -> np.ndarray:
        return self.position_m() - [0, 0, TORSO_HEIGHT_M]

    def distance_m(self) -> float:
        return math.hypot(*self.position_m()[:2])

    def head_angles_rad(self) -> tuple[float, float]:
        """The HeadYaw and HeadPitch that look at the face."""
        return _yaw_pitch(self.in_torso_m() - NECK_IN_TORSO_M - [0, 0, CAMERA_ABOVE_NECK_M])


class ALPeoplePerception(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self.present: dict[int, Person] = {}
        self._tracked: dict[int, Person] = {}
        self._subscribers: set[str] = set()
        self._lists: dict[str, list[int]] = {"PeopleList": [], "VisiblePeopleList": []}
        for name in self._lists:
            naoqi.memory.insertData(f"PeoplePerception/{name}", [])

    @api
    def subscribe(self, name: str, period_ms: int = 100, precision: float = 0.0) -> None:
        self._subscribers.add(name)

    @api
    def unsubscribe(self, name: str) -> None:
        if name not in self._subscribers:
            raise LookupError(f"{name} is not subscribed")
        self._subscribers.remove(name)

    @api
    def getSubscribersInfo(self) -> list[list[Any]]:
        return [[name, 100, 0.0] for name in sorted(self._subscribers)]

    def nearest(self) -> Person | None:
        """Awareness also finds people outside the camera's view, by their sound and movement."""
        return min(list(self.present.values()), key=Person.distance_m, default=None)

    def tick(self) -> None:
        if not self._subscribers and self.naoqi.life.getState() != "solitary":
            return
        now_s = time.monotonic()
        visible = {number: person for number, person in list(self.present.items()) if self._sees(person)}
        for number, person in visible.items():
            person.seen_at_s = now_s
            self._store_position(number, person)
            if number not in self._tracked:
                self._raise("JustArrived", number)
            self._tracked[number] = person
        for number, person in list(self._tracked.items()):
            self._store_visibility(number, now_s - (person.seen_at_s or 0.0))
        for name, numbers in (("PeopleList", list(self._tracked)), ("VisiblePeopleList", list(visible))):
            if numbers != self._lists[name]:
                self._lists[name] = numbers
                self._raise(name, numbers)
        if visible:
            self._raise("PeopleDetected", self._detection(visible))

    def _in_image_rad(self, person: Person) -> tuple[float, float]:
        yaw, pitch = np.array(person.head_angles_rad()) - self.robot.body.measured[:2]
        return float(yaw), float(pitch)

    def _sees(self, person: Person) -> bool:
        yaw, pitch = self._in_image_rad(person)
        in_view = abs(yaw) < HALF_VIEW_YAW_RAD and abs(pitch) < HALF_VIEW_PITCH_RAD
        return in_view and NEAREST_M <= person.distance_m() <= FURTHEST_M

    def _store_position(self, number: int, person: Person) -> None:
        self._store(
            number,
            AnglesYawPitch=list(_yaw_pitch(person.in_torso_m())),
            Distance=person.distance_m(),
            PositionInTorsoFrame=person.in_torso_m().tolist(),
            PositionInRobotFrame=person.position_m().tolist(),
        )

    def _store_visibility(self, number: int, unseen_s: float) -> None:
        self._store(number, IsVisible=not unseen_s, IsFaceDetected=not unseen_s, NotSeenSince=int(unseen_s))
        if unseen_s > FORGOTTEN_AFTER_S:
            del self._tracked[number]
            for key in self.naoqi.memory.getDataList(f"PeoplePerception/Person/{number}/"):
                self.naoqi.memory.removeData(key)
            self._raise("JustLeft", number)

    def _store(self, number: int, **values: Any) -> None:
        for key, value in values.items():
            self.naoqi.memory.insertData(f"PeoplePerception/Person/{number}/{key}", value)

    def _detection(self, visible: dict[int, Person]) -> list[Any]:
        people = [
            [number, person.distance_m(), *self._in_image_rad(person)[::-1]]  # pitch comes first
            for number, person in visible.items()
        ]
        yaw, pitch = self.robot.body.measured[:2].tolist()
        x, y, z = (NECK_IN_TORSO_M + [0, 0, CAMERA_ABOVE_NECK_M]).tolist()
        cameras = [[x, y, height_m, 0.0, pitch, yaw] for height_m in (z, z + TORSO_HEIGHT_M)]
        return [list(divmod(time.time_ns() // 1000, 1_000_000)), people, *cameras, 0]

    def _raise(self, event: str, value: Any) -> None:
        self.naoqi.memory.raiseEvent(f"PeoplePerception/{event}", value)


def _yaw_pitch(direction: np.ndarray) -> tuple[float, float]:
    x, y, z = direction
    return math.atan2(y, x), -math.atan2(z, math.hypot(x, y))
