"""The `course` command, and what a class needs of it: the lessons, a check-up and a site."""
