"""What an applicant tracking system exports or sends, as our events."""
