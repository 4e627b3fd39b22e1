"""Runs an encoder layer by layer on windows that lie end to end, with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

_BUILT_LIKE_BERT = {"bert", "electra", "ernie", "roberta", "xlm-roberta"}


def open_layers(encoder: Any) -> Sequence[Any]:
    """Those that `through_layer` can run. An encoder of another build has none."""
    return encoder.encoder.layer if encoder.config.model_type in _BUILT_LIKE_BERT else ()


def first_states(encoder: Any, ids: torch.Tensor, sizes: list[int], padding: int) -> torch.Tensor:
    """What enters the open layers: the embeddings or, if it has none, the encoder's output."""
    padded = pad_sequence(list(ids.split(sizes)), True, padding)
    read = pad_sequence(list(torch.ones_like(ids).split(sizes)), True)
    if not open_layers(encoder):
        return encoder(input_ids=padded, attention_mask=read).last_hidden_state[read.bool()]
    states = encoder.embeddings(input_ids=padded)[read.bool()]
    return getattr(encoder, "embeddings_project", torch.nn.Identity())(states)


def through_layer(
    layer: Any, states: torch.Tensor, owners: torch.Tensor, live: torch.Tensor, read: torch.Tensor
) -> torch.Tensor:
    """The states, with those of the `live` tokens one layer further.

    These attend to the `read` tokens of their window, which include them, and cost a sixth as much.
    `owners` has each token's window.
    """
    attention, own, context = layer.attention.self, states[live], states[read]

    def by_window(rows: torch.Tensor, chosen: torch.Tensor) -> Sequence[torch.Tensor]:
        sizes = owners[chosen].unique_consecutive(return_counts=True)[1].tolist()
        heads = rows.unflatten(1, (attention.num_attention_heads, -1)).transpose(0, 1)
        return heads[None].split(sizes, dim=2)

    attended = map(
        scaled_dot_product_attention,
        by_window(attention.query(own), live),
        by_window(attention.key(context), read),
        by_window(attention.value(context), read),
    )
    mixed = torch.cat([window[0].transpose(0, 1) for window in attended]).flatten(1)
    own = layer.attention.output(mixed, own)
    return states.index_put((live,), layer.output(layer.intermediate(own), own))
