"""The bundled components."""
