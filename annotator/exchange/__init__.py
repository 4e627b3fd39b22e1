"""Files in and out: previews, imports and exports."""
