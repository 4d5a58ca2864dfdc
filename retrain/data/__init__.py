"""The training set: served pages joined to feedback."""
