"""What every target agrees on: the model file, its features and their plan, and the boards."""
