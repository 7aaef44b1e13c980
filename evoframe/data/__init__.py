"""Typed tables, and the steps that turn their columns into inputs."""
