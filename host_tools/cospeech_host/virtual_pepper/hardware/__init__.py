"""The body and the room around it, which outlast a restart of NAOqi."""
