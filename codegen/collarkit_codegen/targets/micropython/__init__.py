"""Boards that run MicroPython."""
