"""The elements and values that the writer and the reader agree on."""

from typing import NamedTuple

NAMESPACE = "http://www.tei-c.org/ns/1.0"
APPLICATION = "Zhuanming"
"""In a file whose header names it, attributes have the meanings that the writer gives them."""

DOCUMENT, REGISTER, ALIAS = "document", "register", "alias"
OUR_NOTES = SOURCE, METADATA, NEW_METADATA = "source", "metadata", "new-metadata"
"""The last ends the metadata of one part of a document."""
CODE_POINT = "code-point"
"""The type of a ``g`` that stands for a character which XML cannot hold."""
UNTAGGED = "unknown"
"""The ``cert`` of a sentence that nobody has looked at."""
PROVENANCE_ATTRIBUTES = {"set": "type", "status": "subtype", "source": "n"}


class Kind(NamedTuple):
    name: str
    entry: str
    listing: str


KINDS = {
    "PER": Kind("persName", "person", "listPerson"),
    "LOC": Kind("placeName", "place", "listPlace"),
    "ORG": Kind("orgName", "org", "listOrg"),
}
OTHER = Kind("rs", "item", "list")
