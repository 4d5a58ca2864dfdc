"""Events folded into state, whatever their order and however often each comes. Pure functions."""
