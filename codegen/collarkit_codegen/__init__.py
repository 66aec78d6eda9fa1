"""The model file, the feature catalogue and the board table, and firmware generated from them."""
