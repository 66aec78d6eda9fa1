"""The options that the commands and the Python API share, each declared once.

They load no heavy library, so that `--help` stays quick.
"""
