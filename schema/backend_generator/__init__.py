"""The parts of generate_backend.py."""
