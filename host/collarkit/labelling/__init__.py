"""The labelling page, which shows a recording beside its video or sound."""
