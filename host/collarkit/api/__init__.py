"""What `import collarkit` offers. docs/python.md describes it.

Each verb reads its arguments, and hands them to a function that its command calls too.
"""
