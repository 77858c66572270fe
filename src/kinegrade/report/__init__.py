"""Pages and tables for people to read. Every page is one file that loads nothing."""
