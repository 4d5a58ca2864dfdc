"""The optional LLM, which describes and grades job titles."""
