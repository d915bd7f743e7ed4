"""From PyTorch to the ONNX files that a device runs."""
