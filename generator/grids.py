"""Images side by side, under column titles."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

_HEADER, _TILE, _FONT = 22, 192, 13


def image_grid(
    titles: Sequence[str], rows: Sequence[Sequence[Image.Image]], labels: Sequence[str]
) -> Image.Image:
    """Each row's label is written on its first image."""
    grid = Image.new("L", (_TILE * len(titles), _HEADER + _TILE * len(rows)))
    draw = ImageDraw.Draw(grid)
    for column, title in enumerate(titles):
        draw.text(((column + 0.5) * _TILE, _HEADER / 2), title, fill=255, anchor="mm", font_size=_FONT)
    for row, (images, label) in enumerate(zip(rows, labels, strict=True)):
        top = _HEADER + row * _TILE
        for column, image in enumerate(images):
            grid.paste(image.resize((_TILE - 2, _TILE - 2)), (column * _TILE + 1, top + 1))
        draw.text(
            (5, top + _TILE - 5), label, 255, anchor="ld", font_size=_FONT, stroke_width=1, stroke_fill=0
        )
    return grid
