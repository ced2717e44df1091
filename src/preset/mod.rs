//! Presets: settings, a scene and a camera in a TOML file.
