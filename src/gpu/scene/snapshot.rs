//! A scene on its way to another device.
