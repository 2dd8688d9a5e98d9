"""How a virtual Pepper is set up, and the faults that it can be given."""

from dataclasses import dataclass, field
from pathlib import Path

APPS_FOLDER = Path(".local/share/PackageManager/apps")
SERVICE_LOG_FOLDER = Path("log/naoqi/servicemanager")


@dataclass
class Config:
    home: str
    python: str
    port: int
    buffer_ms: int
    noise_rms: float
    life_state: str
    absent: list[str]
    naoqi_version: str
    kill_after_s: float


@dataclass
class AudioFaults:
    stopped: bool = False  # buffers are lost
    burst: int = 1  # buffers are held back and then delivered this many at once
    repeat: int = 1  # each buffer is delivered this many times
    sizes: list[int] = field(default_factory=list)  # buffer lengths at 16 kHz, taken in turn
    gain: float = 1.0  # a large gain clips; 0 gives all zeros
    clock_offset_s: float = 0.0  # added to the buffers' wall-clock stamps
    speed: float = 1.0  # audio arrives this much faster than real time

    def __post_init__(self) -> None:
        if min(self.burst, self.repeat, self.speed, *self.sizes) <= 0:
            raise ValueError("burst, repeat, speed and sizes must be above zero")


@dataclass
class PlayerFaults:
    start_delay_s: float = 0.0  # between the call and the first sound
    rate: float = 1.0  # the sound card's clock against the system's
    position_step_s: float = 0.01  # the resolution of getCurrentPosition

    def __post_init__(self) -> None:
        if min(self.rate, self.position_step_s) <= 0:
            raise ValueError("rate and position_step_s must be above zero")


@dataclass
class CallFault:
    delay_s: float = 0.0
    error: str = ""
