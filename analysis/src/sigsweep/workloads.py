"""Extra coordinates for the axes of particular workloads. A workload needs no entry here to be read completely."""

# The axes that a list parameter labels. Each has the name of that parameter, that of the output which holds the labels
# if the job leaves the parameter unset, and their unit.
LABELLED_AXES = {"beam": {"frequency": ("frequencies_hz", "frequency_hz", "Hz")}}

# The outputs that name the positions along an axis. Each has the coordinate that it becomes if all points agree on it.
NAME_COORDINATES = {"beam": {"tile_name": "tile_label", "source_name": "source_label"}}

# The arrays of numbers that only some kinds of input give. They are NaN in the files of a study that lack them.
OPTIONAL_ARRAYS = {
    "beam": {"beam_gps_time_s", "flagged", "tile_delays", "tile_amplitudes", "solid_angle_sr", "antenna_temperature_k"}
}

# The axes that get the coordinate `<axis>_number`, so that a plot can still name a position after a selection.
NUMBERED_AXES = {
    "beam": ["tile"],
    "channel": ["rx"],
    "fgn": ["lag"],
    "link": ["rx", "layer", "symbol", "subcarrier"],
    "sobol": ["dimension"],
}
