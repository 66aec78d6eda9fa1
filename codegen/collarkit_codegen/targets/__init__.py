"""A package for each kind of board, which exports the firmware and puts it on the board."""
