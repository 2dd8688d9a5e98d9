"""ALTouch and ALBodyTemperature."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cospeech_host.virtual_pepper.hardware import joint_table as table
from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi

# place: its event, and its name in TouchChanged
TOUCH_SENSORS = {
    "head_front": ("FrontTactilTouched", "Head/Touch/Front"),
    "head": ("MiddleTactilTouched", "Head/Touch/Middle"),
    "head_rear": ("RearTactilTouched", "Head/Touch/Rear"),
    "left_hand": ("HandLeftBackTouched", "LHand/Touch/Back"),
    "right_hand": ("HandRightBackTouched", "RHand/Touch/Back"),
    "left_bumper": ("LeftBumperPressed", "Bumper/FrontLeft"),
    "right_bumper": ("RightBumperPressed", "Bumper/FrontRight"),
    "back_bumper": ("BackBumperPressed", "Bumper/Back"),
}
CELSIUS_BY_STATUS = (38.0, 76.0, 82.0, 90.0)


class ALTouch(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._touched = {name: False for _, name in TOUCH_SENSORS.values()}
        for event, _ in TOUCH_SENSORS.values():
            naoqi.memory.insertData(event, 0.0)

    @api
    def getStatus(self) -> list[list[Any]]:
        return [[name, touched, []] for name, touched in self._touched.items()]

    def press(self, place: str, touched: bool) -> None:
        if place not in TOUCH_SENSORS:
            raise ValueError(f"no sensor '{place}': there are {', '.join(TOUCH_SENSORS)}")
        event, name = TOUCH_SENSORS[place]
        self._touched[name] = touched
        self.naoqi.memory.raiseEvent(event, float(touched))
        self.naoqi.memory.raiseEvent("TouchChanged", [[name, touched]])


class ALBodyTemperature(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._status = self.robot.body.heat_status
        readings = {
            "Temperature/Sensor/Status": lambda column: int(self._status[column]),
            "Temperature/Sensor/Value": lambda column: CELSIUS_BY_STATUS[self._status[column]],
            "Position/Sensor/Value": lambda column: float(self.robot.body.measured[column]),
        }
        for column, joint in enumerate(table.NAMES):
            for key, read in readings.items():
                naoqi.memory.sensors[f"Device/SubDeviceList/{joint}/{key}"] = partial(read, column)

    @api
    def getTemperatureDiagnosis(self) -> list[Any] | None:
        hot = [table.NAMES[column] for column in np.flatnonzero(self._status)]
        return [int(self._status.max()), hot] if hot else None

    def is_head_hot(self) -> bool:
        return bool(self._status[table.CHAINS["Head"]].max() >= 2)

    def heat(self, joint: str, status: int) -> None:
        if status not in range(len(CELSIUS_BY_STATUS)):
            raise ValueError("a temperature status runs from 0 to 3")
        self._status[table.columns(joint)] = status
        worst, hot = self.getTemperatureDiagnosis() or [0, []]
        self.naoqi.memory.raiseEvent("TemperatureStatusChanged", [worst, hot])
        if status:
            self.naoqi.memory.raiseEvent("HotDeviceDetected", hot)
        self.naoqi.motion.react_to_heat()
        if self.is_head_hot():
            self.naoqi.life.safeguard()
