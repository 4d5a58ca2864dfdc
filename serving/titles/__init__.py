"""Job-title matching without any service: files, ranking, the LLM's steps and evaluation."""
