"""Makes a paired corpus from speech alone, by writing gestures for its phrases and stressed syllables."""
