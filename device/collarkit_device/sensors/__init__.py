"""Finding the motion sensor, and reading its FIFO. There is a driver for each family of chips."""
