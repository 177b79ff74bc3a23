"""What the command tells its caller."""

PASSED = 0
CHECK_FAILED = 1
ERROR = 2  # bad input, or a fault in any code
CANNOT_TELL = 3
WORKERS_FAILED = 4
INTERRUPTED = 130
