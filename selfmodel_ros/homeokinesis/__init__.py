"""Learning to move with no goal. No I/O, clock or ROS."""
