"""Run peviz from a checkout."""

from peviz.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
