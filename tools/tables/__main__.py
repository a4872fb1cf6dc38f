"""Regenerate the C core's tables of constants. Usage: python -m tools.tables"""

from tools.tables import ROOT, generated_files

for name, text in generated_files().items():
    (ROOT / name).write_text(text, encoding="utf-8")
