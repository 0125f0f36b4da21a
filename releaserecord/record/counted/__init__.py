"""The counted bundle, and the blocks that it is made of."""
