"""Facts about elements, reagents, gases and vessels, in tables that a chemist can correct. See README.md here."""
