"""Documents and words. Templates lay out; whatever must be worked out or chosen is done here."""
