"""One module a topic, each with `measure(quick)`. A module with `LONG = True` runs only when named."""
