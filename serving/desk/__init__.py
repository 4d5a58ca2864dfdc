"""A recruiter's work around a search: stages, pipelines and a person's page."""
