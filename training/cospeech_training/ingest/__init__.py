"""Recordings of people in, a corpus of Pepper's angles out. docs/ingest.md is the manual."""
