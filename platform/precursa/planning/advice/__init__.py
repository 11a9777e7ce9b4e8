"""What to try after a firing that did not give the target, and what a group's earlier runs say about a route."""
