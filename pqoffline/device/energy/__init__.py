"""Current traces: from a PPK2, from a recorder's CSV export, or modelled from cycle counts."""
