"""Random programs that both fxport and PyTorch judge. See docs/differential-test.md."""
