"""What a program can find out about a robot. A check returns its finding, or raises. No audio is kept."""

from __future__ import absolute_import, division

import base64
import contextlib
import io
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zipfile

from cospeech_host.robot.onboard.head_py2 import SLOW_CALL_TIMEOUT_S, Head, wait_until
from cospeech_host.robot.onboard.link_py2 import Refusal, describe
from cospeech_host.robot.onboard.trial_py2 import hip_roll, loudspeaker_source, streaming

MYPY = False
if MYPY:
    from typing import Any, Callable, Iterator, List, Tuple

    from cospeech_host.robot.onboard.link_py2 import Host

_PROBE = "CoSpeechDoctor"
_MICROPHONES = (("left", 1), ("right", 2), ("front", 3), ("rear", 4))
_RATE_HZ, _BUFFER_SAMPLES = 16000, 1365
_BUFFERS_HEARD = 6
_CS_GNU_LIBC_VERSION = 2  # Python 2.7 has no name for it.
_TOPIC = 'topic: ~cospeech_doctor()\nlanguage: enu\nu:("cospeech doctor") ok\n'


class _Ear(object):
    def __init__(self):
        # type: () -> None
        self.heard = []  # type: List[Tuple[float, Any]]

    def processRemote(self, channels, samples_per_channel, timestamp, pcm):
        # type: (int, int, Any, Any) -> None
        self.heard.append((time.time(), pcm))


def _declare_buffer_type():
    # type: () -> None
    """Under `invoke sim` the robot's Python may be 3, whose qi garbles binary data of no declared type."""
    import qi

    if sys.version_info[0] >= 3:
        qi.bind(qi.Void, [qi.Int32, qi.Int32, qi.List(qi.Int32), qi.Buffer])(_Ear.processRemote)


@contextlib.contextmanager
def _listening(head, selector):
    # type: (Head, int) -> Iterator[_Ear]
    ear = _Ear()
    number = head.session.registerService(_PROBE, ear)
    try:
        head.call("ALAudioDevice", "setClientPreferences", _PROBE, _RATE_HZ, selector, 0)
        head.call("ALAudioDevice", "subscribe", _PROBE)
        try:
            yield ear
        finally:
            head.call("ALAudioDevice", "unsubscribe", _PROBE)
    finally:
        head.session.unregisterService(number)


def _next_buffers(ear):
    # type: (_Ear) -> List[Tuple[float, Any]]
    del ear.heard[:]
    if not wait_until(lambda: len(ear.heard) >= _BUFFERS_HEARD, 5):
        raise Refusal("ALAudioDevice sends no audio")
    return ear.heard[:]


def _output(command, most_bytes):
    # type: (List[str], int) -> bytes
    with open(os.devnull, "r+b") as nothing:
        process = subprocess.Popen(command, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing)  # type: Any
    timeout = threading.Timer(5, process.kill)
    timeout.start()
    output = process.stdout.read(most_bytes)
    timeout.cancel()
    if process.poll() is None:
        process.kill()
    process.wait()
    return output


def system(head):
    # type: (Head) -> str
    import numpy as np

    with open("/proc/self/maps") as loaded:
        has_blas = "blas" in loaded.read()
    disk = os.statvfs(os.path.expanduser("~"))
    return "NAOqi %s, Python %s (%d-bit), numpy %s %s BLAS, %s, %.1f GB free, load %.1f" % (
        head.naoqi_version,
        platform.python_version(),
        64 if sys.maxsize > 2**32 else 32,
        np.__version__,
        "with" if has_blas else "without",
        os.confstr(_CS_GNU_LIBC_VERSION),
        disk.f_bavail * disk.f_frsize / 1e9,
        os.getloadavg()[0],
    )


def service(head):
    # type: (Head) -> str
    package, status = head.package(), head.status()
    if not status:
        raise Refusal(
            "%s is installed, but its service is down" % package["version"] if package else "not installed"
        )
    if status["warnings"]:
        raise Refusal(" ".join(status["warnings"]))
    return "%(version)s in package %(package)s, model %(model)s, %(state)s. %(reason)s" % status


def microphones(head):
    # type: (Head) -> str
    import numpy as np

    levels = []
    for name, selector in _MICROPHONES:
        with _listening(head, selector) as ear:
            times_s, buffers = zip(*_next_buffers(ear))
        samples = np.frombuffer(b"".join(bytes(pcm) for pcm in buffers), "<i2")
        levels.append((20 * np.log10(max(samples.std(), 0.33) / 32768), name))
    return "%s samples every %.0f ms, as %s; dBFS from the quietest: %s" % (
        "/".join(str(size) for size in sorted({len(pcm) // 2 for pcm in buffers})),
        1e3 * np.diff(times_s).mean(),
        type(buffers[0]).__name__,
        ", ".join("%s %.1f" % (name, level) for level, name in sorted(levels)),
    )


def processor(package_root):
    # type: (str) -> str
    import numpy as np

    from cospeech.pipeline import Pipeline

    pipeline = Pipeline(os.path.join(package_root, "app", "models", "default"))
    times_s = np.arange(120 * _BUFFER_SAMPLES) / _RATE_HZ
    voice = 6000 * np.sin(np.pi * 4 * times_s) ** 2 * ((140 * times_s + np.sin(3 * times_s)) % 1 - 0.5)
    buffers = voice.astype(np.int16).reshape(-1, _BUFFER_SAMPLES)
    before = os.times()
    for samples in buffers:
        pipeline.feed(samples)
    spent_s = sum(os.times()[:2]) - sum(before[:2])
    share = spent_s / times_s[-1]
    finding = "%.1f ms for each 85 ms buffer, %.1f%% of a core" % (1e3 * spent_s / len(buffers), 100 * share)
    if share > 0.5:
        raise Refusal(finding + ", which is too slow")
    return finding


def voice(head):
    # type: (Head) -> str
    language = head.call("ALDialog", "getLanguage")
    with _listening(head, 3) as ear:
        topic = head.call("ALDialog", "loadTopicContent", _TOPIC, timeout_s=SLOW_CALL_TIMEOUT_S)
        try:
            _next_buffers(ear)
        finally:
            head.call("ALDialog", "unloadTopic", topic, timeout_s=SLOW_CALL_TIMEOUT_S)
    if language not in ("English", "French", "Japanese"):
        raise Refusal("the robot speaks %s, and the commands are in English, French and Japanese" % language)
    always_on = "is installed" if head.package("run_dialog_dev") else "was not found"
    return "%s; a topic loads during capture; the Basic Channel's dialog %s" % (language, always_on)


def tablet(head):
    # type: (Head) -> str
    return "connected; it sees the head at %s" % head.call("ALTabletService", "robotIp")


def pulse_audio(head):
    # type: (Head) -> str
    mono = ["--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=20"]
    if not _output(["parec", "--device=@DEFAULT_MONITOR@"] + mono, 3200):
        raise Refusal("parec records nothing from the loudspeakers' monitor")
    return "parec records from the loudspeakers' monitor"


def examine(host, package, may_move):
    # type: (Host, str, bool) -> None
    """The code under test is the host's package, unpacked for the moment: it need not be installed."""
    head = Head()
    head.session.listen("tcp://127.0.0.1:0")
    _declare_buffer_type()
    root = tempfile.mkdtemp(prefix="cospeech-doctor-")
    checks = [
        ("System", system),
        ("cospeech", service),
        ("Microphones", microphones),
        ("CPU", lambda _: processor(root)),
        ("Voice", voice),
        ("Tablet", tablet),
        ("PulseAudio", pulse_audio),
    ]  # type: List[Tuple[str, Callable[[Head], str]]]
    if may_move:
        checks += [("setAngles", streaming), ("HipRoll", hip_roll), ("Loudspeaker", loudspeaker_source)]
    try:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(package))).extractall(root)
        sys.path.insert(0, os.path.join(root, "lib"))
        for name, check in checks:
            if host.has_spoken(0):  # It has hung up, perhaps by Ctrl-C: move nothing more.
                return
            try:
                host.send([name, True, check(head)])
            except Exception as error:
                host.send([name, False, describe(error)])
    finally:
        shutil.rmtree(root)
