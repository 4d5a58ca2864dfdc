"""The Faust agents. Nothing else imports Faust."""
