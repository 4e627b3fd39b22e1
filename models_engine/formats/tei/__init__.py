"""TEI P5: names in running text, and a register of the entities that they point to."""
