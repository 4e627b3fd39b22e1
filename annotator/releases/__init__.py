"""Named, frozen datasets, with splits and a card."""
