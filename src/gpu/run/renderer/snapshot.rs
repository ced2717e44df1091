//! A renderer's state on its way to another device.
