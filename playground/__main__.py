"""Where the `playground` command starts."""

from playground.interrupts import ending_at_ctrl_c


def main() -> None:
    with ending_at_ctrl_c():
        from playground import cli
    cli.main()


if __name__ == "__main__":
    main()
