"""What the mirror and the monitor share as web servers."""
