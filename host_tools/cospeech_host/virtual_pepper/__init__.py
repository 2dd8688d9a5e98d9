"""A stand-in for a Pepper running NAOqi 2.5, served over the real qi library. See docs/virtual-pepper.md."""

from cospeech_host.virtual_pepper.handle import VirtualPepper
from cospeech_host.virtual_pepper.waiting import wait_until

__all__ = ["VirtualPepper", "wait_until"]
