"""Machine tags: model versions, the layers that they write, and the live one."""
