"""Searches on this machine: on threads and, when those leave cores idle for long, in worker processes too."""
