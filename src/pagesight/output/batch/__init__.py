"""Large runs: output files that survive a kill, and a summary."""
