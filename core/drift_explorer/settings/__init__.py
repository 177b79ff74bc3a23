"""Settings are declared once; flags, forms, validation, help and exports follow from that."""
