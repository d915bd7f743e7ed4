"""Noticing and judging attempts at key poses."""
