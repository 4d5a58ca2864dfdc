"""A search, from the request to the page. `funnel` shows its stages in order."""
