"""What a body does: the compiled statics solver and PyBullet."""
