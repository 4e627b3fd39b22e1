"""Finds the English words that a Chinese reader would meet on a page, shown now or later."""

import re

PROPER_NAMES = [
    "Zhuanming",
    "API",
    "CRF",
    "FMM",
    "BERT",
    "Hugging",
    "Face",
    "Markdown",
    "Word",
    "Excel",
    "CSV",
    "TSV",
    "JSON",
    "CoNLL",
    "BIO",
    "BIOES",
    "BMES",
    "TEI",
    "XML",
    "CLUENER",
    "doccano",
    "brat",
    "Label",
    "Studio",
    "WebAnno",
    "UTF",
    "MB",
    "GB",
    "KB",
    "zip",
    "pip",
]
"""Programs, formats and units, which Chinese writes in Latin letters too."""

_TEXTS = """() => {
    const READ = ["title", "placeholder", "aria-label", "aria-description", "alt", "label"];
    const found = [];
    const visit = (node) => {
        if (node instanceof Text) found.push(node.data);
        if (!(node instanceof Element) || node.matches("style, code, kbd, [lang=en]")) return;
        if (node.matches("script")) {
            // A script's data has keys and codes; only its sentences are for people.
            if (node.type !== "application/json") return;
            return JSON.parse(node.textContent, (key, value) => {
                if (typeof value === "string" && /\\w \\w/.test(value)) found.push(value);
            });
        }
        for (const { name, value } of node.attributes) {
            const isSaid = ["data-confirm", "data-done"].includes(name)
                || (name.startsWith("data-") && /^[A-Z][a-z]+( |$)/.test(value));
            if (READ.includes(name) || isSaid) found.push(value);
        }
        (node.content?.childNodes ?? node.childNodes).forEach(visit);
    };
    visit(document.documentElement);
    return found;
}"""
_NOT_WORDS = re.compile(
    r"\{[\w.]+\}|%\(\w+\)s|https?://\S+|--[a-z-]+|[\w.@]*example\.org", re.ASCII
)


def english_in(text, own_words=()):
    """`own_words` are the users' data: logins, labels, the names of files."""
    text = _NOT_WORDS.sub(" ", text)
    for own in sorted(own_words, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(own)}(?![A-Za-z])", " ", text)
    return [word for word in re.findall("[A-Za-z]{2,}", text) if word not in PROPER_NAMES]


def english_on(page, own_words=()):
    """Each text or attribute that has any."""
    return sorted({text.strip() for text in page.evaluate(_TEXTS) if english_in(text, own_words)})
