"""Gait search on a self-model. No I/O, clock or ROS."""
