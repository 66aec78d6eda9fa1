"""Reading a recording's file into evenly spaced samples in physical units."""
