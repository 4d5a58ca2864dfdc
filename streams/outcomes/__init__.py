"""Keeps the outcome counts in Redis in step with the feedback store."""
