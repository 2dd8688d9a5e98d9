"""Building the package, and managing it on robots over ssh."""
