//! The `jess` command: arguments and printing.
