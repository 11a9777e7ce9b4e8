"""The endpoints, by job. Each module's `add_endpoints` puts its own on the application."""
