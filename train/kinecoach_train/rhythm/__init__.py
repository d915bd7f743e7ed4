"""The running paper's offline study, and the float reference of the live DMP."""
