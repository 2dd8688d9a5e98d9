"""Choregraphe's file formats: the project that this repository is, and exported motions."""
