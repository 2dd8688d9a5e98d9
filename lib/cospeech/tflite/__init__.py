"""Reads and runs quantised .tflite files, bit for bit as tflite-runtime 2.14's reference kernels."""

from cospeech.tflite.network import Network, Tensor
from cospeech.tflite.reader import MAX_FILE_BYTES, read_network
from cospeech.tflite.runner import Runner

__all__ = ["MAX_FILE_BYTES", "Network", "Runner", "Tensor", "read_network"]
