"""MLflow: its REST API, and the model registry on top of it."""
