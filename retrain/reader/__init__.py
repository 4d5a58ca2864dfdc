"""The recipe of the résumé tagger: generated résumés whose labels are known, and a network fitted to them."""
