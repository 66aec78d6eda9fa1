"""What `import collarkit` offers. docs/python.md describes it.

Each function parses its arguments, and then calls the same code as the matching command.
"""
