"""Ask/tell algorithms that infer a body from tilt. No I/O, clock or ROS."""
