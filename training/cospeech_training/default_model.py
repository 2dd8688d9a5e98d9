"""How the shipped default model is made."""

import tempfile
from pathlib import Path

from cospeech_training.compose.build import compose_corpus
from cospeech_training.train import describe, train

_VARIATIONS, _UPDATES = 5, 30_000
_CREDITS = (
    "LibriSpeech (Panayotov et al.; CC BY 4.0)",
    "AMI Meeting Corpus (AMI Consortium; CC BY 4.0)",
    "FLEURS (Conneau et al.; CC BY 4.0)",
    "VoxPopuli (Wang et al.; CC0)",
    "Stroke shapes from Microsoft Rocketbox and MoveBox (MIT)",
)
_DESCRIPTION = (
    "An MLP that draws strokes in time with the speech's stress, pitch and pauses. It learned from motion "
    "that was composed by rule for real speech, not recorded from people. To learn from real motion, "
    "run cospeech ingest on your recordings and cospeech train on the result."
)


def rebuild_default(data: Path, out_dir: Path) -> str:
    """Composes a corpus from the speech/ and motion/ folders in `data`, and trains on it."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / "composed"
        compose_corpus(data / "speech", corpus, data / "motion", 0, _VARIATIONS, _CREDITS, "CC BY 4.0")
        card = train(corpus, out_dir, "lifelike", {"updates": _UPDATES}, description=_DESCRIPTION)
    return describe(out_dir, card)
