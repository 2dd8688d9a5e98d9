"""The autonomous abilities, which compete with an app for the joints."""

from typing import TYPE_CHECKING

from cospeech_host.virtual_pepper.service import Service, api

if TYPE_CHECKING:
    from cospeech_host.virtual_pepper.naoqi import Naoqi


class Ability(Service):
    def __init__(self, naoqi: "Naoqi") -> None:
        super().__init__(naoqi)
        self._enabled = False

    @api
    def setEnabled(self, enabled: bool) -> None:
        self._enabled = enabled

    @api
    def isEnabled(self) -> bool:
        return self._enabled

    def reset(self, enabled: bool) -> None:
        self.setEnabled(enabled)


class MovingAbility(Ability):
    @api
    def isRunning(self) -> bool:
        return self._enabled


class ALAutonomousBlinking(Ability):
    pass


class ALListeningMovement(MovingAbility):
    pass


class ALBackgroundMovement(MovingAbility):
    @api
    def setEnabled(self, enabled: bool) -> None:
        self._enabled = enabled
        for chain in ("Arms", "Legs"):
            self.naoqi.motion.setBreathEnabled(chain, enabled)


class ALSpeakingMovement(MovingAbility):
    _mode = "contextual"

    @api
    def getMode(self) -> str:
        return self._mode

    @api
    def setMode(self, mode: str) -> None:
        if mode not in ("random", "contextual"):
            raise ValueError(f"no mode '{mode}'")
        self._mode = mode


class ALBasicAwareness(MovingAbility):
    """Turns the head to the nearest person, whatever `setAngles` asks."""

    _paused = False
    _tracking_mode = "BodyRotation"

    def reset(self, enabled: bool) -> None:
        self._enabled, self._paused, self._tracking_mode = enabled, False, "BodyRotation"

    @api
    def isRunning(self) -> bool:
        return self._enabled and not self._paused

    @api
    def pauseAwareness(self) -> None:
        self._paused = True

    @api
    def resumeAwareness(self) -> None:
        self._paused = False

    @api
    def isAwarenessPaused(self) -> bool:
        return self._paused

    @api
    def getTrackingMode(self) -> str:
        return self._tracking_mode

    @api
    def setTrackingMode(self, mode: str) -> None:
        if mode not in ("Head", "BodyRotation", "WholeBody", "MoveContextually"):
            raise ValueError(f"no tracking mode '{mode}'")
        self._tracking_mode = mode

    def tick(self) -> None:
        person = self.naoqi.people.nearest() if self.isRunning() else None
        self.robot.body.tracked_head_rad = person.head_angles_rad() if person else None


OTHERS = (ALAutonomousBlinking, ALBackgroundMovement, ALListeningMovement, ALSpeakingMovement)
