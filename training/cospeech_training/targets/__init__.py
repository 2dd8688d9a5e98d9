"""The targets that a model must meet to gesture like a person, each measured live."""
