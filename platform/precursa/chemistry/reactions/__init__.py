"""Whether reagents can make a target, the balanced reaction, and the masses."""
