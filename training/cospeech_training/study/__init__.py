"""The whole study of Ondras et al. 2020, on any corpus."""
