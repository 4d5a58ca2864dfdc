"""Fitting: fusion, L1, the blend and the text models."""
