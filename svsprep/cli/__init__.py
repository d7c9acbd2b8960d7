"""The command line: thin calls of `svsprep.api`."""
