"""Understanding: from what was asked to what is wanted."""
