"""What `sigsweep.pool` is made of: the arithmetic on groups of parts, and each workload's rule."""
