"""Extra coordinates for the axes of particular workloads. A workload needs no entry here to be read completely."""

# The axes that a list parameter labels, with the name of that parameter and its unit.
LABELLED_AXES = {"beam": {"frequency": ("frequencies_hz", "Hz")}}

# The axes that get the coordinate `<axis>_number`, so that a plot can still name a position after a selection.
NUMBERED_AXES = {
    "beam": ["tile"],
    "channel": ["rx"],
    "fgn": ["lag"],
    "link": ["rx", "layer", "symbol", "subcarrier"],
    "sobol": ["dimension"],
}
