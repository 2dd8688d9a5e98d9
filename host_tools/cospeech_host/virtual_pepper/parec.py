"""Stands in for PulseAudio's `parec`, so that programs tap the virtual loudspeakers, not this computer's.

It is run by its path and imports nothing of ours: the real one starts at once, and callers expect that.
"""

import base64
import os
import sys
import time

import qi

RATE_HZ = 16000
BLOCK_S = 0.02
_NEEDED = ("--format=s16le", f"--rate={RATE_HZ}", "--channels=1")


def main(arguments: list[str]) -> None:
    if not set(_NEEDED) <= set(arguments) or "monitor" not in " ".join(arguments).lower():
        sys.exit(f"The virtual Pepper's parec records only a monitor source, with {' '.join(_NEEDED)}")
    qi.logging.setLevel(qi.logging.FATAL)  # qi logs to standard output
    session = qi.Session()
    try:
        session.connect(os.environ["QI_URL"])
        pepper, from_s = session.service("VirtualPepper"), time.monotonic()
        while True:
            time.sleep(max(0.0, from_s + BLOCK_S - time.monotonic()))
            count = int((time.monotonic() - from_s) * RATE_HZ)  # all that is due, so that lag cannot grow
            sys.stdout.buffer.write(base64.b64decode(pepper.loudspeakerPcm(from_s, count)))
            sys.stdout.buffer.flush()
            from_s += count / RATE_HZ
    except (RuntimeError, BrokenPipeError) as error:
        print(f"Connection terminated: {error}", file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1:])
