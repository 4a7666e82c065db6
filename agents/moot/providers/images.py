"""A picture as every provider takes it."""

from base64 import b64encode
from io import BytesIO

from moot.providers.base import ProviderError

# Providers scale a larger one down, or charge more for it, or refuse it.
_LONGEST_SIDE = 1568
_PIXELS = 1_150_000
_BYTES = 1_000_000


def data_url(data: bytes) -> str:
    from PIL import Image

    try:
        with Image.open(BytesIO(data), formats=["PNG", "JPEG"]) as image:
            kind, (width, height) = "png" if image.format == "PNG" else "jpeg", image.size
            scale = min(_LONGEST_SIDE / max(width, height), (_PIXELS / (width * height)) ** 0.5, 1)
            if scale < 1 or len(data) > _BYTES:
                image.thumbnail((max(int(width * scale), 1), max(int(height * scale), 1)))
                page = Image.new("RGBA", image.size, "white")
                page.alpha_composite(image.convert("RGBA"))
                page.convert("RGB").save(smaller := BytesIO(), "JPEG", quality=90)
                kind, data = "jpeg", smaller.getvalue()
    except (OSError, ValueError, Image.DecompressionBombError):
        raise ProviderError("A figure could not be read as a PNG or a JPEG.") from None
    return f"data:image/{kind};base64,{b64encode(data).decode()}"
