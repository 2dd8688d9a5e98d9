import threading
import time

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple


class CoSpeechLink(object):
    """A box's way to the CoSpeech service. Each box carries a copy, so it can be pasted into any project."""

    PROCESS = "cospeech"
    START_TIMEOUT_S = 30
    CANCEL_TIMEOUT_S = 5
    POLL_S = 0.1

    def __init__(self, box):
        # type: (Any) -> None
        self.box = box
        self.jobs = []  # type: List[Tuple[threading.Event, threading.Event]]

    def options(self):
        # type: () -> Dict[str, str]
        style = self.box.getParameter("Style")
        return {} if style == "saved" else {"style": style}

    def run(self, work):
        # type: (Callable[[Any, threading.Event], None]) -> None
        """Call work(service, cancelled), and return when it does."""
        cancelled, finished = job = threading.Event(), threading.Event()
        self.jobs.append(job)
        try:
            service = self.connect(cancelled)
            if not cancelled.is_set():
                work(service, cancelled)
        finally:
            self.jobs.remove(job)
            finished.set()

    def cancel(self):
        # type: () -> None
        jobs = list(self.jobs)
        for cancelled, _ in jobs:
            cancelled.set()
        for _, finished in jobs:
            finished.wait(self.CANCEL_TIMEOUT_S)

    def speak(self, method, subject):
        # type: (str, str) -> None
        """Run the service's `say` or `play` to its end, or until cancelled."""

        def work(service, cancelled):
            # type: (Any, threading.Event) -> None
            speech = getattr(service, method)(subject, self.options(), _async=True)
            while not speech.isFinished():
                if cancelled.is_set():
                    service.stopSpeaking()  # Repeated, because it may overtake the call that it cancels.
                speech.wait(int(self.POLL_S * 1000))
            speech.value()

        self.run(work)

    def connect(self, cancelled):
        # type: (threading.Event) -> Any
        launched = False
        for _ in range(int(self.START_TIMEOUT_S / self.POLL_S)):
            try:
                return self.box.session().service("CoSpeech")
            except RuntimeError:
                if cancelled.is_set():
                    return None
            if not launched:
                self.launch()
                launched = True
            time.sleep(self.POLL_S)
        raise RuntimeError("The CoSpeech service did not start; `invoke logs` shows why.")

    def launch(self):
        # type: () -> None
        """NAOqi 2.5 leaves a crashed service down. The box may be in cospeech's package or in another."""
        manager = self.box.session().service("ALServiceManager")
        for package in (self.box.packageUid(), "cospeech", ".lastUploadedChoregrapheBehavior"):
            process = "%s.%s" % (package, self.PROCESS)
            try:
                if manager.isServiceRunning(process) or manager.startService(process):
                    return
            except RuntimeError:
                continue  # That package declares no such service.
        raise RuntimeError("The cospeech package is not installed on this robot.")
