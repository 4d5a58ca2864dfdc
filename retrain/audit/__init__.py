"""Audits: what was decided about whom, and whether groups fare alike. Nothing that ranks imports this."""
