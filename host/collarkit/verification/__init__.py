"""Comparing a board's answers with the host's, whether the board is real or emulated."""
