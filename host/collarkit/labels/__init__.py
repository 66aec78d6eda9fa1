"""Reading label files, aligning their labels with a recording, and mapping labels to classes."""
