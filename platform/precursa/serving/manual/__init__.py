"""`/docs` and the description of the API that it shows."""
