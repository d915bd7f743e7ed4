"""The core types that all exercises share, and a folder for each kind of exercise."""
