//! Small pictures of what a frame's passes write.
