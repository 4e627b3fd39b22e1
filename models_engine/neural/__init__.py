"""A pretrained encoder, fine-tuned to tag characters. It needs the ``neural`` extra.

`extra`, `options`, `planning`, `characters` and `windows` can be imported without it.
"""
