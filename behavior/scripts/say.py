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
        self.onInput_text(self.getParameter("Text"))

    def onInput_text(self, text):
        # type: (str) -> None
        self.link.speak("say", text)
        self.onStopped()

    def onInput_onStop(self):
        # type: () -> None
        self.onUnload()
