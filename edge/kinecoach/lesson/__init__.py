"""What a teacher showed, and the file that holds it."""
