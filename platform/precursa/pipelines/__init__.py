"""Ray Data, Train and Tune; MLflow tracking and registry."""
