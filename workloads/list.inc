/* The list of all workloads. No other file outside its own folders names one. */
WORKLOAD(acquire)
WORKLOAD(beam)
WORKLOAD(channel)
WORKLOAD(detect)
WORKLOAD(fgn)
WORKLOAD(link)
WORKLOAD(sobol)
