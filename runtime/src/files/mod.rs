//! Files that are written whole, and checked when they are read.
