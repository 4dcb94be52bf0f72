"""`python -m numgrade`, for where the `grade` script is not on the PATH."""

from numgrade.cli import main

if __name__ == "__main__":
    main()
