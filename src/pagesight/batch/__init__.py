"""Large runs: output files that survive a kill, a summary, and a cluster."""
