//! The objects on their way to another device.
