"""Getting files, checking them and turning them into data sets."""
