"""Invented movements, performed by simulated people, from which the shipped model learns."""
