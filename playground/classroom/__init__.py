"""Many people on one server: who they are, what the teacher has set, and how they are doing."""
