"""Tools for working on pqoffline itself."""
