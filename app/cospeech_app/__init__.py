"""The CoSpeech service for NAOqi 2.5."""
