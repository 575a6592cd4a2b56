"""Setting a physical robot up, and checking it. Nothing here turns torque on."""
