"""What a model says of its texts, as plain data."""
