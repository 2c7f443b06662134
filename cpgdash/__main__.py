"""`python -m cpgdash` is the `cpgdash` command."""

from cpgdash.cli import main

if __name__ == "__main__":
    main()
