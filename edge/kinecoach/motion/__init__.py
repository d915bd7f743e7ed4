"""Skeletons and what is measured on them."""
