"""Writes the manual's figures from stored records and the code's constants."""
