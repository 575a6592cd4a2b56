"""ROBOTIS Dynamixel servos, through their SDK."""
