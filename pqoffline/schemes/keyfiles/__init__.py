"""Key files and public key files. docs/formats.md gives their formats."""
