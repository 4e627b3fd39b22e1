"""The register of entities, and which of them a mention names."""
