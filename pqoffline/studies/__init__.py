"""Studies: each measures a paper's subject, judges its claims and draws its figures."""

from pqoffline.studies.reproduction import reproduce

__all__ = ["reproduce"]
