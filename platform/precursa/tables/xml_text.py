"""Text as a workbook can hold it."""

import re

# XML 1.0 has no way to write these, even escaped: control characters, halves of surrogate pairs, U+FFFE and U+FFFF.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """The text, with U+FFFD in place of each character that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)
