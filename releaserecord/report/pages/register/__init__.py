"""The register of an archive: `register` has what it says, `page` and `table` its two forms, the rest its words."""
