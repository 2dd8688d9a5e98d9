"""The command line, one module a topic. Each task is help text, a lazy import and one call."""
