"""Short events, such as barks: reading their labels, training detectors, and scoring those."""
