"""What the PyTorch models share. They need the `train` extra."""
