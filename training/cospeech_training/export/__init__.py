"""From a trained network to a model folder: Graph, quantise, check_export, write_model."""

from cospeech_training.export.checks import ExportError, check_export, degrees_per_unit, export_network
from cospeech_training.export.folder import check_replaceable, read_weights, write_model
from cospeech_training.export.graph import Graph, Node, Signals
from cospeech_training.export.quantise import quantise

__all__ = [
    "ExportError",
    "Graph",
    "Node",
    "Signals",
    "check_export",
    "check_replaceable",
    "degrees_per_unit",
    "export_network",
    "quantise",
    "read_weights",
    "write_model",
]
