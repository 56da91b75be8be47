"""Each module here is a suite: it defines `run() -> Iterator[Table]`."""
