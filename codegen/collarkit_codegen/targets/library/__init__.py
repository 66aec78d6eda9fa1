"""The classifier alone, as a library for any board. It is only exported, so it is no `Target`."""
