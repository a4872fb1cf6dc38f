"""Key files and public key files. docs/key-files.md gives their formats."""
