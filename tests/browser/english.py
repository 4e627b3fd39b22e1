"""Finds the English words that a Chinese reader would meet on a page, shown now or later."""

import re

_PROPER_NAMES = """
    Zhuanming API CRF FMM BERT Hugging Face Markdown Word Excel WPS CSV TSV JSON Lines CoNLL BIO
    BIOES BMES TEI XML EPUB CLUENER doccano brat Label Studio WebAnno INCEpTION MSRA CCKS CHIP CMeEE
    Boson GuNER YEDDA Krippendorff Wikidata CBDB CHGIS URI OpenAI Ollama DeepSeek safetensors
    UIE UTF utf SHA CT MB GB KB zip pip Ctrl Shift Enter Esc Escape
"""
"""Programs, formats, units and keys, which Chinese writes in Latin letters too."""

_TEXTS = """() => {
    const READ = ["title", "placeholder", "aria-label", "aria-description", "alt", "label"];
    const found = [];
    const visit = (node) => {
        if (node instanceof Text) found.push(node.data);
        if (!(node instanceof Element)) return;
        if (node.matches("style, noscript, code, kbd, [lang=en]")) return;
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
_COMMANDS = r"“(zhuanming|scripts/start|docker compose) [a-z -]+”"
_NOT_WORDS = re.compile(
    r"\{[\w.]+\}|%\(\w+\)s|https?://\S+|--[a-z-]+|[\w.@]*example\.org", re.ASCII
)


def english_in(text, own_words=()):
    """`own_words` are the users' data: logins, labels, the names of files."""
    text = _NOT_WORDS.sub(" ", re.sub(_COMMANDS, " ", text))
    for own in sorted(own_words, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(own)}(?![A-Za-z])", " ", text)
    return [word for word in re.findall("[A-Za-z]{2,}", text) if word not in _PROPER_NAMES.split()]


def english_on(page, own_words=()):
    """Each text or attribute that has any."""
    return sorted({text.strip() for text in page.evaluate(_TEXTS) if english_in(text, own_words)})
