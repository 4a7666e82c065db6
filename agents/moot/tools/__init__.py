"""What a tool does when it is called."""
