"""The mathematics of the model check. `calibrate.calibrate` is the entry point."""
