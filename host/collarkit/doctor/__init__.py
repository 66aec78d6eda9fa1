"""Checks of this computer and of a real board, for `collarkit doctor`."""
