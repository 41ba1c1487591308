"""What every node shares: the node base, topics, messages, frames and configuration."""
