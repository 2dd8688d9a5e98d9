"""The robot's half of the host commands. Python 2.7, sent over ssh for each request and never installed."""

REPLY_MARK = b"cospeech reply: "
