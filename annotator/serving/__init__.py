"""The parts of ``zhuanming serve``."""
