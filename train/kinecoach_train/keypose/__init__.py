"""Key-pose models: ours, and the four of the paper."""
