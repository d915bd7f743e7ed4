"""Work with a robot: aims, zones and dangers. A training aid, never a safety function."""
