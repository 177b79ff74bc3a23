"""An example of a study. docs/extending.md says how to build it in."""
