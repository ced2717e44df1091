//! Runs a folder of `.jsl` test cases.
