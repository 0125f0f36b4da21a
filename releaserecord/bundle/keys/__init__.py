"""The keys of a bundle and of a trust file, as a person types them."""
