"""Loading labelled recordings from files and folders, and describing what was read."""
