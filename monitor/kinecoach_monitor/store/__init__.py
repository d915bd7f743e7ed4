"""The monitor's database."""
