import re
import unicodedata

NOT_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """The words of a text, without case, accents or punctuation."""
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return NOT_WORD.sub(" ", text.casefold()).strip()


def squash(text: str) -> str:
    """As `fold`, and without spaces."""
    return fold(text).replace(" ", "")
