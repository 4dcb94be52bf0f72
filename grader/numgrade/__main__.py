"""`python -m numgrade`, for where the `grade` script is not on the PATH."""

import os
import sys

if __name__ == "__main__":
    # Python searches the working folder first, where a student may have a `random.py`.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    from numgrade.cli import main

    main()
