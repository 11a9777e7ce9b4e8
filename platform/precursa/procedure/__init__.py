"""How to fire a route: atmosphere, limits of temperature and hazards."""
