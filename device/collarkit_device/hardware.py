"""Placeholders, so that a main.py can use these types in annotations. hardware.pyi defines them."""

Board = Program = object
