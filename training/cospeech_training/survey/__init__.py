"""Section V of Ondras et al.: a side-by-side rating study as a static page, and its analysis."""
