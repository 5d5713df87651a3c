"""What a state emits: one file a family, all with the protocol of `base.Emissions`."""
