import os

from link import CoSpeechLink


class MyClass(GeneratedClass):  # noqa: F821
    def onLoad(self):
        # type: () -> None
        self.link = CoSpeechLink(self)

    def onUnload(self):
        # type: () -> None
        self.link.cancel()

    def onInput_onStart(self):
        # type: () -> None
        attached = self.getParameter("File").lstrip("/")  # Choregraphe writes /../sounds/hello.wav
        if not attached:
            raise RuntimeError("Choose a WAV file in the File parameter of Play With Gestures.")
        self.onInput_path(attached)

    def onInput_path(self, path):
        # type: (str) -> None
        self.link.speak("play", os.path.normpath(os.path.join(self.behaviorAbsolutePath(), path)))
        self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()
