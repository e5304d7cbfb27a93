"""Files to documents: finding, unpacking and decoding them, and a reader for each format."""
