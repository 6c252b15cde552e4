"""`python -m vitrail.app`, which is how torchrun starts the command."""

from vitrail.app.cli.main import main

if __name__ == "__main__":
    main()
