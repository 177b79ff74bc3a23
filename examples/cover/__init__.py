"""An example of an instrument. docs/extending.md says how to build it in."""
