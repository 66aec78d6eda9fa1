"""From files and folders to labelled recordings, and describing what was read."""
