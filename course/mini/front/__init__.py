"""The front end: from text to a tree in which nothing is used before it is defined."""
