"""Boards that run C, built with an Arduino core."""
