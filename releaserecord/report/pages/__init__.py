"""What each document says, section by section."""
