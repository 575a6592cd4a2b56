"""Servos and IMU chips that answer as the real ones do, with PyBullet behind them."""
