"""Which syllables get a stroke, and which phrases share one raising of the hands."""

from collections.abc import Iterator
from dataclasses import dataclass

from cospeech_training.compose.prosody import Phrase, Syllable

ACCENT_GAP_S = 0.5
LEAST_PROMINENCE = -0.7
PATIENCE_S = (0.6, 0.9)  # how long a speaker keeps the hands up in silence
RETRACTION_S = 1.3


@dataclass(frozen=True)
class Spell:
    """Phrases so close together that the hands stay up between them."""

    phrases: list[Phrase]
    retract_s: float

    def phrases_and_ends(self) -> Iterator[tuple[Phrase, float]]:
        """Each phrase, with the time at which the pause after it ends."""
        return zip(self.phrases, [*(each.start_s for each in self.phrases[1:]), self.retract_s], strict=True)


def spells(phrases: list[Phrase], patience_s: float) -> Iterator[Spell]:
    """Retraction depends only on the silence so far, which a live model can hear too."""
    first = 0
    for index, phrase in enumerate(phrases, 1):
        if index == len(phrases) or phrases[index].start_s > phrase.end_s + patience_s:
            yield Spell(phrases[first:index], phrase.end_s + patience_s)
            first = index


def accents(phrase: Phrase) -> list[Syllable]:
    """The most prominent syllables that leave time for a preparation between them, in order."""
    chosen: list[Syllable] = []
    for syllable in sorted(phrase.syllables, key=lambda each: -each.prominence):
        is_clear = all(abs(syllable.time_s - each.time_s) >= ACCENT_GAP_S for each in chosen)
        if is_clear and syllable.prominence > LEAST_PROMINENCE:
            chosen.append(syllable)
    return sorted(chosen, key=lambda each: each.time_s)
