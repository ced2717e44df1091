//! Writes frames as a GIF or a video.
