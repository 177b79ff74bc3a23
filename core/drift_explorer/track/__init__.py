"""`track`: running a command on two plans, side by side."""
