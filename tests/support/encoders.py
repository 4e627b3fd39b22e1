"""A tiny encoder with random weights, and invented sentences that it can learn."""

import random

from tests.support.sentences import record

_NAMES = {
    "PER": ["王李张刘陈杨赵黄", "伟芳娜敏静丽强磊军洋"],
    "LOC": ["青白红金黑翠", "云海松柳石龙", "山县"],
    "ORG": ["快乐幸运平安", "鱼鸟马虎鹿鹤", "号"],
}
_PATTERNS = [
    "[PER {PER}]昨天去了[LOC {LOC}]。",
    "[ORG {ORG}]的经理是[PER {PER}]。",
    "在[LOC {LOC}]，[PER {PER}]参观了[ORG {ORG}]。",
    "会上[PER {PER}]说，明年还要再来。",
    # The words that decide the label are further away than the quick models look.
    "春游赏花观景：我们都在说[LOC {LOC}]。",
    "股票证券投资：我们都在说[ORG {LOC}]。",
]


def invented_sentences(count):
    """Distinct records, with names put together at random."""
    draw, made = random.Random(0), []
    while len(made) < count:
        names = {label: "".join(map(draw.choice, parts)) for label, parts in _NAMES.items()}
        if (sentence := record(draw.choice(_PATTERNS).format(**names))) not in made:
            made.append(sentence)
    return made


def save_tiny_encoder(folder, family="bert", layers=3):
    import torch
    from transformers import AutoConfig, AutoModel, BertTokenizer

    known = sorted(set(f"{_NAMES}{_PATTERNS}一中国人"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        family,
        pad_token_id=0,
        vocab_size=len(tokens),
        hidden_size=64,
        num_hidden_layers=layers,
        num_attention_heads=4,
        intermediate_size=64,
        initializer_range=0.1,
        max_position_embeddings=68,
    )
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def save_tiny_classifier(folder, tags, tokenizer=None, positions=34):
    """A model that gives each token the tag that `tags` has for it, and the others O."""
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *tags]
    tokenizer = tokenizer or BertTokenizer({token: number for number, token in enumerate(tokens)})
    names = ["O", *sorted(set(tags.values()) - {"O"})]
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=4,
        max_position_embeddings=positions,
        id2label=dict(enumerate(names)),
    )
    model = BertForTokenClassification(config).requires_grad_(False)
    for name, weights in model.named_parameters():
        weights.fill_(name.endswith("LayerNorm.weight"))
    for token, number in tokenizer.get_vocab().items():
        model.bert.embeddings.word_embeddings.weight[number, names.index(tags.get(token, "O"))] = 1
    model.classifier.weight.copy_(torch.eye(len(names), 32))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
