"""The labelling page: a recording beside its video or sound."""
