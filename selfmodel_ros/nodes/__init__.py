"""Thin rclpy shells, and the table of the graph."""
