"""Tilt from an accelerometer and a gyroscope."""
