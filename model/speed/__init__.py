"""What makes the network fast and repeatable, kept apart from its equations."""
