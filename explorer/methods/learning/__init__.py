"""Learning from a scientist's scores which objects to show next."""
