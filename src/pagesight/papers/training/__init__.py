"""The one training loop of all PyTorch models."""
