//! An allocation's lasting contents on their way to another device.
