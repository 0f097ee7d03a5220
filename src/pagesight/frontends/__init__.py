"""The ways in besides Python: the command line, the service, the studio and a Ray cluster. Each is thin."""
