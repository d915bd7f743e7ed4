"""The training workstation: PyTorch models, data sets and evaluation."""
