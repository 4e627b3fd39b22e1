"""Bringing people's work in line when labels are merged or split."""
