"""`halfspace serve`."""

import sys


def serve() -> None:
    """Answer the requests of `conform` with our own code.

    It reads one JSON object from each line of standard input, and prints the right answer.
    """
    from halfspace_verification.conformance import serving
    from halfspace_verification.conformance.served import Served

    if sys.stdin:  # None if the descriptor is closed.
        serving.serve(Served(), sys.stdin.buffer, sys.stdout.buffer)
