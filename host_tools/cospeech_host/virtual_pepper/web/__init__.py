"""A stand-in for the robot's web server and its qimessaging.js bridge."""

from cospeech_host.virtual_pepper.web.server import RobotWebServer

__all__ = ["RobotWebServer"]
